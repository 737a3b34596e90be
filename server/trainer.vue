<template>
  <div class="trainer">
    <dl>
      <div v-for="[name, value] in status.figures" :key="name">
        <dt>{{ name }}</dt>
        <dd :data-figure="name">{{ value }}</dd>
      </div>
    </dl>
    <form class="row-of" @submit.prevent="command(training ? { do: 'stop' } : { do: 'train', episodes: count || episodes })">
      <button class="main" style="width: 4.6rem">{{ training ? "Stop" : "Train" }}</button>
      <label><input v-model.trim="count" :placeholder="episodes" inputmode="numeric" style="width: 5.6rem"> episodes</label>
      <label class="end" title="Off: play frozen, with no updates and no exploring">
        <input type="checkbox" role="switch" :checked="status.learning" @change="command({ do: 'learning', on: $event.target.checked })"> Learning
      </label>
    </form>
    <div class="row-of underline">
      <progress v-if="training" :value="status.progress" aria-label="Training"></progress>
      <span v-else>{{ status.recent }}</span>
      <form v-if="!status.learning" class="row-of end" @submit.prevent="command({ do: 'replay', seed: seed || 0 })">
        <input v-model.trim="seed" placeholder="seed" aria-label="Episode seed" title="pursuit diagnose gives the seeds of misses" style="width: 3.6rem">
        <button>Replay</button>
      </form>
    </div>
  </div>
</template>

<script>
module.exports = {
  data: () => ({ count: "", seed: "" }),
  computed: {
    training() {
      return this.status.progress !== null;
    },
  },
};
</script>
