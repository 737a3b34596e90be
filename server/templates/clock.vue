<template>
  <div class="transport" :data-frame="pulse.frame">
    <div v-if="!pulse.dueling" class="row-of">
      <button @click="command({ do: 'step' })">Step</button>
      <button class="main" style="width: 4.4rem" @click="command({ do: pulse.playing ? 'pause' : 'play' })">{{ pulse.playing ? "Pause" : "Play" }}</button>
      <button @click="command({ do: 'next_episode' })">Next episode</button>
      <button title="Start again, untrained" @click="command({ do: 'reset' })">Reset</button>
      <label class="speed">Speed <input v-model.number="speed" type="range" min="0" max="8" @input="pace"></label>
    </div>
    <div v-if="pulse.busy" class="row-of strip busy">
      <span>{{ pulse.busy.label }}</span>
      <progress v-if="pulse.busy.done === null" key="unknown" :aria-label="pulse.busy.label"></progress>
      <progress v-else key="known" :value="pulse.busy.done" :aria-label="pulse.busy.label"></progress>
      <button @click="command({ do: 'stop' })">Stop</button>
    </div>
    <div v-else class="row-of strip">
      <template v-if="!pulse.dueling">
        <button aria-label="One step back" title="One step back" :disabled="pulse.back === pulse.recorded" @click="command({ do: 'rewind', by: 1 })">◂</button>
        <input type="range" aria-label="Rewind" title="Rewind" min="0" :max="pulse.recorded" ref="rewind" :disabled="!pulse.recorded" @input="command({ do: 'rewind', back: pulse.recorded - $event.target.value })" @pointerdown="dragging = true" @lostpointercapture="dragging = false" @pointerup="dragging = false">
        <button aria-label="One step forward" title="One step forward" :disabled="!pulse.back" @click="command({ do: 'rewind', by: -1 })">▸</button>
      </template>
      <span class="happening" role="status"><span v-if="pulse.happening">{{ pulse.happening }}</span></span>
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
    pulse({ parcel }) {
      if (parcel) this.collect(parcel);
      this.pace();
    },
  },
  mounted() {
    this.sent = this.pulse.ticked;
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
      if (rewind && !this.dragging) rewind.value = this.pulse.recorded - this.pulse.back;
    },
    pace() {
      clearTimeout(this.timer);
      const { playing, working, ticked } = this.pulse;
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
      const { working, paced, ending } = this.pulse;
      if (working) return paced && !document.hidden ? TRAINING_FRAME_MS : 0;
      const usual = (1000 * steps) / STEPS_A_SECOND[this.speed];
      const linger = ending && steps === 1 ? Math.min(2000, 5 * usual) : usual;
      return ending === "capture" ? Math.max(CAPTURE_MS, linger) : linger;
    },
    // A download comes a parcel at a tick, and is saved once it is whole.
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
