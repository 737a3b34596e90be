<template>
  <div class="top" :data-unsaved="state.unsaved">
    <h1>sarsa-pursuit</h1>
    <button class="end" @click="$refs.file.click()">Upload a map or run</button>
    <input ref="file" type="file" hidden @change="upload">
    <div class="row-of downloads">
      Download
      <button v-for="what in ['Map', 'Episodes', 'Run']" :key="what" @click="$event.detail > 1 || command({ do: 'download', what: what.toLowerCase() })">{{ what }}</button>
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
const SEND_AGAIN_MS = 10000; // a part can be lost with the connection
const DOUBLE_CLICK_MS = 600;

module.exports = {
  data: () => ({ armed: false }),
  watch: {
    "state.question": "ask",
    wanted: "sendPart",
  },
  computed: {
    // Which upload the server is taking, and how much of it has arrived.
    wanted() {
      return String(this.state.wanted);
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
  beforeDestroy() {
    clearTimeout(this.resending);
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
      if (this.file) this.command({ do: "upload", name: this.file.name, size: this.file.size });
    },
    sendPart() {
      clearTimeout(this.resending);
      if (!this.state.wanted || !this.file) return;
      const { wanted, file } = this;
      const [, offset] = this.state.wanted;
      const reader = new FileReader();
      reader.onerror = () => this.command({ do: "upload_failed" });
      reader.onload = () => {
        if (this.wanted !== wanted || this.file !== file) return;
        this.command({ do: "upload_part", offset, data: reader.result.split(",")[1] });
        this.resending = setTimeout(this.sendPart, SEND_AGAIN_MS);
      };
      reader.readAsDataURL(file.slice(offset, offset + PART_BYTES));
    },
  },
};
</script>
