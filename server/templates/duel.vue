<template>
  <div class="duel">
    <div>
      <div class="pad">
        <button v-for="(action, i) in duel.actions" :key="action.name" :aria-label="action.name" :title="action.name" :disabled="duel.over" :style="{ gridArea: `${2 - action.dy} / ${2 + action.dx}` }" @click="move(i)">{{ "↙←↖↓·↑↘→↗"[3 * action.dx + action.dy + 4] }}</button>
      </div>
    </div>
    <div class="score">
      <div class="row-of">
        <b>You are the {{ duel.role }}</b>
        <button class="end" :class="{ main: duel.over }" :disabled="duel.scoring" title="Enter" @click="command({ do: 'next_round' })">Next round</button>
        <button title="Escape" @click="command({ do: 'hand_back' })">Leave</button>
      </div>
      <table v-if="duel.scores.length" :title="`Each of the others plays ${duel.tries} times from each of your starts`">
        <tr><th></th><th v-for="score in duel.scores" :key="score.name">{{ score.name }}</th></tr>
        <tr><th>Mean steps</th><td v-for="score in duel.scores" :key="score.name">{{ score.steps }}</td></tr>
        <tr><th>Caught</th><td v-for="score in duel.scores" :key="score.name">{{ score.caught }}</td></tr>
      </table>
      <p v-else>
        {{ duel.role === "evader" ? "Stay free for as long as you can." : "Catch the evader in as few steps as you can." }}
        Each arrow key or button makes one move for everyone. You see only what is lit.
        <b v-if="duel.untrained">The other side is still untrained.</b>
      </p>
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
    // The keys are heard in our page alone, so that in a notebook the other cells keep theirs.
    this.$nextTick(() => {
      this.page = this.$el.closest(".pursuit-page");
      this.page.addEventListener("keydown", this.pressed);
      this.takeFocus();
    });
  },
  beforeDestroy() {
    if (this.page) this.page.removeEventListener("keydown", this.pressed);
  },
  watch: {
    "duel.over": "takeFocus",
  },
  methods: {
    takeFocus() {
      this.page.querySelector(".surface").focus({ preventScroll: true });
      this.$el.closest(".card").scrollIntoView({ block: "nearest" });
    },
    move(action) {
      this.command({ do: "move", action });
    },
    pressed(event) {
      const { key, target } = event;
      if (target.closest("input, select, dialog") || event.altKey || event.ctrlKey || event.metaKey) return;
      if (target.closest("button, summary") && (key === " " || key === "Enter")) return;
      const action = this.duel.actions.findIndex(({ name }) => name === KEYS[key]);
      if (action >= 0) this.move(action);
      else if (key === "Enter" && this.duel.over && !this.duel.scoring) this.command({ do: "next_round" });
      else if (key === "Escape") this.command({ do: "hand_back" });
      else return;
      event.preventDefault();
      event.stopPropagation();
    },
  },
};
</script>
