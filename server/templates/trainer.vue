<template>
  <div class="trainer">
    <div class="metrics">
      <div v-for="[name, value] in status.metrics" :key="name">
        <small>{{ name }}</small>
        <b :data-metric="name">{{ value }}</b>
      </div>
    </div>
    <p v-for="(member, role) in status.members" :key="role" class="playing">From the {{ role }}s' pool: <b :class="role">{{ member }}</b></p>
    <form class="row-of" @submit.prevent="command({ do: 'train', episodes: count || status.episodes })">
      <button class="main" :disabled="status.training" @click="$event.detail > 1 && $event.preventDefault()">{{ status.drafted ? "Apply and train" : "Train" }}</button>
      <label><input v-model.trim="count" :placeholder="status.episodes" inputmode="numeric" style="width: 5.4rem"> episodes</label>
      <button type="button" class="end" :title="`Play ${status.frozen_episodes} frozen episodes`" @click="command({ do: 'evaluate' })">Evaluate</button>
      <label title="Off: play frozen, with no updates and no exploring">
        <input type="checkbox" role="switch" :checked="status.learning" @change="command({ do: 'learning', on: $event.target.checked })"> Learning
      </label>
    </form>
    <div v-if="status.tally" class="row-of underline">
      <span class="tally">{{ status.tally }}</span>
      <form class="row-of end" @submit.prevent="command({ do: 'replay', seed: seed || 0 })">
        <input v-model.trim="seed" placeholder="seed" aria-label="Episode seed" title="pursuit diagnose gives the seeds of misses" style="width: 3.6rem">
        <button>Replay</button>
      </form>
    </div>
  </div>
</template>

<script>
module.exports = {
  data: () => ({ count: "", seed: "" }),
};
</script>
