<template>
  <div v-if="state.refusal" class="pursuit-connection refusal">
    <p>{{ state.refusal }}</p>
    <button @click="connect(kept())">Try again</button>
  </div>
  <div v-else-if="state.elsewhere" class="pursuit-connection">
    <p>This model is now open in another tab.</p>
    <button @click="connect(kept())">Bring it back here</button>
    <button @click="connect('')">Start a new one</button>
  </div>
  <div v-else></div>
</template>

<script>
// Session storage belongs to one tab, and outlasts a reload. So the key is in no address.
const NAME = "sarsa-pursuit key";
const LOOK_AGAIN_MS = 2000;

module.exports = {
  watch: {
    state({ key }) {
      if (key) sessionStorage.setItem(NAME, key);
    },
  },
  mounted() {
    // Solara closes its connection on leaving, so a page that Back has kept in memory is dead.
    window.onpageshow = (event) => event.persisted && location.reload();
    this.connect(this.kept());
    this.watcher = setInterval(this.lookForServer, LOOK_AGAIN_MS);
  },
  beforeDestroy() {
    clearInterval(this.watcher);
  },
  methods: {
    kept: () => sessionStorage.getItem(NAME),
    // Solara may wait half a minute to connect again, or give up. A reload finds the model at once.
    async lookForServer() {
      const isCutOff = () => solara.debug.connectionStatus !== "connected";
      if (!isCutOff()) return;
      const answer = await fetch("/readyz").catch(() => null);
      if (answer && answer.ok && isCutOff()) location.reload();
    },
    connect(key) {
      this.command({ key });
    },
  },
};
</script>

<style id="pursuit-connection">
html { overflow-y: auto !important; font-size: clamp(15px, min(1.75vh, 1.1vw), 20px) !important; }
body { --page-height: 100vh; }
.pursuit-connection { max-width: 40rem; margin: 3rem; font: 1rem/1.4 system-ui, sans-serif; }
.pursuit-connection button { margin-right: .5rem; padding: .4rem .8rem; border: 1px solid #BCC3CE; border-radius: .4rem; }
</style>
