<template>
  <div class="trainer" :class="{ training: status.growing }">
    <div class="metrics">
      <div v-for="[name, value] in status.metrics" :key="name">
        <small>{{ name.replace("ε", "Exploration ε").replace("α", "Learning rate α") }}</small>
        <b :data-metric="name">{{ value }}</b>
      </div>
    </div>
    <p v-for="(member, role) in status.members" :key="role" class="playing">From the {{ role }}s' pool: <b :class="role">{{ member }}</b></p>
    <form class="row-of" @submit.prevent="command({ do: 'train', episodes: count || status.episodes })">
      <button class="main" :aria-disabled="status.training" @click="$event.detail > 1 && $event.preventDefault()">{{ status.drafted ? "Apply and train" : "Train" }}</button>
      <label><input v-model.trim="count" :placeholder="status.episodes" inputmode="numeric" style="width: 5.4rem"> episodes</label>
      <button type="button" class="end" @click="command({ do: 'reset' })">Reset</button>
    </form>
    <div class="work">
      <!-- Stop outlasts the work, so that the keyboard's focus has somewhere to stay. -->
      <div class="row-of" :class="{ busy: status.busy }">
        <button class="stop" :aria-disabled="!status.busy" @click="status.busy && command({ do: 'stop' })">Stop</button>
        <template v-if="status.busy">
          <span>{{ status.busy.label }}</span>
          <progress v-if="status.busy.done === null" key="unknown" :aria-label="status.busy.label"></progress>
          <progress v-else key="known" :value="status.busy.done" :aria-label="status.busy.label"></progress>
        </template>
      </div>
    </div>
    <div v-if="status.stalled" class="stalled">
      <p>The {{ status.stalled.role }}'s α has decayed to almost nothing, so it no longer learns its way out of a loop. With more training, the curve may sink to the level of its frozen play.</p>
      <button @click="command({ do: 'keep_learning' })">Start again with α kept above {{ status.stalled.floor }}</button>
    </div>
  </div>
</template>

<script>
module.exports = {
  data: () => ({ count: "" }),
};
</script>
