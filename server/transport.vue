<template>
  <div class="transport" :data-frame="pulse.frame">
    <div class="row-of">
      <button @click="command({ do: 'step' })">Step</button>
      <button class="main" style="width: 4.6rem" @click="command({ do: pulse.playing ? 'stop' : 'play' })">{{ pulse.playing ? "Pause" : "Play" }}</button>
      <button @click="command({ do: 'next_episode' })">Next episode</button>
      <button title="Start again, untrained" @click="command({ do: 'reset' })">Reset</button>
      <label class="speed">Speed <input v-model.number="speed" type="range" min="0" max="8" @input="pace"></label>
    </div>
    <div v-if="pulse.happening" class="happening" role="status">{{ pulse.happening }}</div>
  </div>
</template>

<script>
// The page's clock. It asks for a frame only once the last has come, so none can pile up.
const STEPS_A_SECOND = [1, 2, 4, 7, 15, 30, 60, 240, 1200];
const MOST_FRAMES_A_SECOND = 60;
const TRAINING_FRAME_MS = 50;

module.exports = {
  data: () => ({ speed: 3 }),
  watch: {
    pulse() {
      this.waiting = false;
      this.pace();
    },
  },
  beforeDestroy() {
    clearTimeout(this.timer);
  },
  methods: {
    pace() {
      clearTimeout(this.timer);
      const { playing, training, over } = this.pulse;
      if (this.waiting || !(playing || training)) return;
      const rate = STEPS_A_SECOND[this.speed];
      const steps = Math.ceil(rate / MOST_FRAMES_A_SECOND);
      const linger = over && steps === 1 ? 5 : 1; // on the moment of capture
      const period = training ? TRAINING_FRAME_MS : Math.min(2000, (1000 * steps * linger) / rate);
      const ask = () => {
        this.waiting = true;
        this.asked = performance.now();
        this.command({ do: "tick", steps });
      };
      // Browsers slow the timers of a hidden tab, where training need not be paced anyway.
      if (training && document.hidden) ask();
      else this.timer = setTimeout(ask, (this.asked || 0) + period - performance.now());
    },
  },
};
</script>
