<template>
  <div class="transport" :data-revision="clock.revision">
    <div v-if="!clock.dueling" class="row-of">
      <button class="main" style="width: 4.4rem" @click="command({ do: clock.playing ? 'pause' : 'play' })">{{ clock.playing ? "Pause" : "Play" }}</button>
      <button @click="command({ do: 'step' })">Step</button>
      <button @click="command({ do: 'next_episode' })">Next episode</button>
      <label class="speed">Speed <input v-model.number="speed" type="range" min="0" max="8" @input="pace"></label>
    </div>
    <div class="row-of strip">
      <template v-if="!clock.dueling">
        <button aria-label="One step back" :aria-disabled="clock.back === clock.recorded" @click="command({ do: 'rewind', by: 1 })">◂</button>
        <input type="range" aria-label="Rewind" min="0" :max="clock.recorded" ref="rewind" :disabled="!clock.recorded" @input="command({ do: 'rewind', back: clock.recorded - $event.target.value })" @pointerdown="dragging = true" @lostpointercapture="dragging = false" @pointerup="dragging = false">
        <button aria-label="One step forward" :aria-disabled="!clock.back" @click="command({ do: 'rewind', by: -1 })">▸</button>
      </template>
      <span class="caption" role="status"><span v-if="clock.caption">{{ clock.caption }}</span></span>
    </div>
  </div>
</template>

<script>
// The page's clock. It asks for a frame only once the last has come, so none can pile up.
const STEPS_A_SECOND = [1, 2, 4, 7, 15, 30, 60, 240, 1200];
const MOST_FRAMES_A_SECOND = 60;
const TRAINING_FRAME_MS = 50;
const CAPTURE_MS = 400;
const ASK_AGAIN_MS = 2000; // a tick can be lost with the connection

module.exports = {
  data: () => ({ speed: 3, dragging: false }),
  watch: {
    clock({ chunk }) {
      if (chunk) this.collect(chunk);
      this.pace();
    },
  },
  mounted() {
    this.sent = this.clock.ticked;
    this.asked = 0;
    this.pace();
    this.slide();
  },
  updated() {
    this.slide();
  },
  beforeDestroy() {
    clearTimeout(this.timer);
  },
  methods: {
    slide() {
      const { rewind } = this.$refs;
      if (rewind && !this.dragging) rewind.value = this.clock.recorded - this.clock.back;
    },
    pace() {
      clearTimeout(this.timer);
      const { playing, working, ticked } = this.clock;
      if (!playing && !working) return;
      const steps = Math.ceil(STEPS_A_SECOND[this.speed] / MOST_FRAMES_A_SECOND);
      const ask = () => {
        this.sent = ticked + 1;
        this.asked = performance.now();
        this.command({ do: "tick", number: this.sent, steps });
        this.timer = setTimeout(ask, ASK_AGAIN_MS);
      };
      const period = this.sent > ticked ? ASK_AGAIN_MS : this.period(steps);
      // Browsers slow the timers of a hidden tab, where work need not be paced anyway.
      if (period) this.timer = setTimeout(ask, this.asked + period - performance.now());
      else ask();
    },
    period(steps) {
      const { working, paced, ending } = this.clock;
      if (working) return paced && !document.hidden ? TRAINING_FRAME_MS : 0;
      const usual = (1000 * steps) / STEPS_A_SECOND[this.speed];
      const linger = ending && steps === 1 ? Math.min(2000, 5 * usual) : usual;
      return ending === "capture" ? Math.max(CAPTURE_MS, linger) : linger;
    },
    // A download comes a chunk at a tick, and is saved once it is whole.
    collect({ id, name, part, data, last }) {
      if (!this.file || this.file.id !== id) this.file = { id, parts: [] };
      const { parts } = this.file;
      if (!parts || part !== parts.length) return;
      if (!last) {
        const text = atob(data);
        const bytes = new Uint8Array(text.length);
        for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
        parts.push(new Blob([bytes]));
        return;
      }
      const href = URL.createObjectURL(new Blob(parts));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
      this.file.parts = null;
    },
  },
};
</script>
