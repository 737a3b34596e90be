<template>
  <div class="header">
    <h1>sarsa-pursuit</h1>
    <span class="matchup" :title="state.title">{{ state.title }}</span>
    <button class="end" @click="$refs.file.click()">Upload a map</button>
    <input ref="file" type="file" hidden @change="upload">
    <div v-if="state.message" class="message" :class="'is-' + state.message[0]" role="alert">
      <span>{{ state.message[1] }}</span>
      <button aria-label="Dismiss" @click="command({ do: 'dismiss' })">×</button>
    </div>
    <dialog ref="dialog" @cancel.prevent="command({ do: 'confirm', yes: false })">
      <h2>Discard the training?</h2>
      <p>This starts a new, untrained model. What was learned so far is lost, unless you download the run first. Episodes trained: {{ state.discards }}.</p>
      <div class="row-of">
        <button class="end" @click="command({ do: 'confirm', yes: false })">Keep it</button>
        <button class="main" @click="command({ do: 'confirm', yes: true })">Discard it</button>
      </div>
    </dialog>
  </div>
</template>

<script>
module.exports = {
  watch: {
    "state.discards"(asking) {
      if (asking) this.$refs.dialog.showModal();
      else this.$refs.dialog.close();
    },
  },
  methods: {
    upload({ target }) {
      const [file] = target.files;
      if (!file) return;
      const reader = new FileReader();
      reader.onload = () => {
        this.command({ do: "upload", name: file.name, data: reader.result.split(",")[1] || "" });
        target.value = "";
      };
      // One byte past the limit is enough for the server to refuse it.
      reader.readAsDataURL(file.slice(0, this.state.most_bytes + 1));
    },
  },
};
</script>
