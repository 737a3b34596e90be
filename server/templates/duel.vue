<template>
  <div class="duel">
    <div>
      <div v-if="duel.on_graph" class="ways">
        <template v-for="(action, i) in duel.actions">
          <button v-if="action.dx || action.dy || action.name === 'stay'" :key="action.name" :aria-label="action.name" :aria-disabled="duel.over" @click="move(i)"><span :style="{ display: 'inline-block', rotate: `${Math.atan2(action.dx, action.dy)}rad` }">{{ action.name === "stay" ? "·" : "↑" }}</span></button>
        </template>
      </div>
      <div v-else class="pad">
        <button v-for="(action, i) in duel.actions" :key="action.name" :aria-label="action.name" :aria-disabled="duel.over" :style="{ gridArea: `${2 - action.dy} / ${2 + action.dx}` }" @click="move(i)">{{ "↙←↖↓·↑↘→↗"[3 * action.dx + action.dy + 4] }}</button>
      </div>
    </div>
    <div class="score">
      <div class="row-of">
        <b>You are the {{ duel.role }}</b>
        <button class="end" :class="{ main: duel.over }" :aria-disabled="duel.scoring" @click="nextRound">Next round</button>
        <button @click="leave">Leave</button>
      </div>
      <template v-if="duel.scores.length">
        <table>
          <tr><th></th><th v-for="score in duel.scores" :key="score.name">{{ score.name }}</th></tr>
          <tr><th>Mean steps</th><td v-for="score in duel.scores" :key="score.name">{{ score.steps }}</td></tr>
          <tr><th>Caught</th><td v-for="score in duel.scores" :key="score.name">{{ score.caught }}</td></tr>
        </table>
        <p class="help">The others play {{ duel.tries }} times from each of your starts.</p>
      </template>
      <p v-else>
        {{ duel.role === "evader" ? "Stay free for as long as you can." : "Catch the evader in as few steps as you can." }}
        {{ duel.sees_all ? "" : "You see only what is lit." }}
        <b v-if="duel.untrained">The other side is still untrained.</b>
      </p>
      <p class="help rules">{{ duel.rules }}</p>
    </div>
  </div>
</template>

<script>
const KEYS = {
  ArrowUp: "north", ArrowRight: "east", ArrowDown: "south", ArrowLeft: "west", " ": "stay",
  PageUp: "north-east", PageDown: "south-east", End: "south-west", Home: "north-west",
};

module.exports = {
  mounted() {
    this.$nextTick(() => {
      this.page = this.$el.closest(".pursuit-page");
      this.page.addEventListener("keydown", this.pressed);
      document.addEventListener("keydown", this.strayed);
      this.takeFocus();
    });
  },
  beforeDestroy() {
    if (this.page) this.page.removeEventListener("keydown", this.pressed);
    document.removeEventListener("keydown", this.strayed);
  },
  watch: {
    "duel.over": "takeFocus",
  },
  methods: {
    takeFocus() {
      this.page.querySelector(".surface").focus({ preventScroll: true });
      const story = this.page.querySelector(".story"); // a scene's result, which may be being read
      if (story && story.getBoundingClientRect().top > 0) return;
      this.$el.closest(".card").scrollIntoView({ block: "nearest" });
    },
    move(action) {
      this.command({ do: "move", action });
    },
    nextRound() {
      if (!this.duel.scoring) this.command({ do: "next_round" });
    },
    leave() {
      this.takeFocus();
      this.command({ do: "hand_back" });
    },
    // Outside our page we take only keys that nothing has the focus for, so a notebook's cells keep theirs.
    strayed(event) {
      if (event.target === document.body) this.pressed(event);
    },
    pressed(event) {
      const { key, target } = event;
      if (target.closest("input:not([type=checkbox]), select, dialog") || event.altKey || event.ctrlKey || event.metaKey) return;
      if (target.closest("button, summary, input") && (key === " " || key === "Enter")) return;
      const action = this.duel.actions.findIndex(({ name }) => name === KEYS[key]);
      if (action >= 0) this.move(action);
      else if (key === "Enter" && this.duel.over) this.nextRound();
      else if (key === "Escape") this.leave();
      else return;
      event.preventDefault();
      event.stopPropagation();
    },
  },
};
</script>
