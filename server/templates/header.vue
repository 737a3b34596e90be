<template>
  <div class="top">
    <h1>sarsa-pursuit</h1>
    <button class="end" @click="$refs.file.click()">Upload a map or run</button>
    <input ref="file" type="file" hidden @change="upload">
    <div class="row-of downloads">
      Download
      <button v-for="what in ['Map', 'Episodes', 'Run']" :key="what" @click="command({ do: 'download', what: what.toLowerCase() })">{{ what }}</button>
    </div>
    <div v-if="state.message" ref="message" popover="manual" class="message" :class="'is-' + state.message[0]" role="alert">
      <span>{{ state.message[1] }}</span>
      <button aria-label="Dismiss" @click="command({ do: 'dismiss' })">×</button>
    </div>
    <dialog ref="dialog" @cancel.prevent="command({ do: 'confirm', yes: false })">
      <h2>Discard the training?</h2>
      <p>{{ state.question }} replaces this model, which has trained for {{ state.trained }}. Its curve stays on the chart. What it learned is lost, unless you download the run first.</p>
      <div class="row-of">
        <button ref="keep" class="end" :disabled="!armed" @click="command({ do: 'confirm', yes: false })">Keep it</button>
        <button class="main" :disabled="!armed" @click="command({ do: 'confirm', yes: true })">Discard it</button>
      </div>
    </dialog>
  </div>
</template>

<script>
const PART_BYTES = 2 ** 20;
const DOUBLE_CLICK_MS = 600;

module.exports = {
  data: () => ({ armed: false }),
  watch: {
    "state.question": "ask",
    "state.received"(offset) {
      if (offset && this.file) this.sendPart(offset);
    },
  },
  mounted() {
    this.$nextTick(() => {
      this.ask();
      this.tell();
    });
  },
  updated() {
    this.tell();
  },
  methods: {
    // As a popover, the message is in view wherever the page is, even in a notebook's cell.
    tell() {
      const { message } = this.$refs;
      if (message && message.isConnected) message.togglePopover(true);
    },
    ask() {
      const { dialog, keep } = this.$refs;
      clearTimeout(this.timer);
      this.armed = false;
      dialog.close();
      if (!this.state.question) return;
      dialog.showModal();
      // Until then, a click can only be the second half of the one that brought the question.
      this.timer = setTimeout(() => {
        this.armed = true;
        this.$nextTick(() => keep.focus());
      }, DOUBLE_CLICK_MS);
    },
    upload({ target }) {
      [this.file] = target.files;
      target.value = "";
      if (this.file) this.sendPart(0);
    },
    sendPart(offset) {
      const { name, size } = this.file;
      const reader = new FileReader();
      reader.onload = () => this.command({ do: "upload", name, size, offset, data: reader.result.split(",")[1] || "" });
      reader.readAsDataURL(this.file.slice(offset, offset + PART_BYTES));
    },
  },
};
</script>
