<template>
  <div class="tools">
    <p class="help">Choose one, and then click on the board. New walls or starts begin a new model.</p>
    <div class="row-of" role="group" aria-label="What a click on the board does">
      <button v-for="entry in state.buttons" :key="entry.id" :aria-pressed="String(isChosen(entry))" @click="choose(entry.id)">{{ entry.label }}</button>
      <select v-for="(entries, title) in state.lists" :key="title" :aria-label="title" :class="{ chosen: entries.some(isChosen) }" @change="command({ do: 'tool', name: $event.target.value })">
        <option disabled :selected="!entries.some(isChosen)">{{ title }}</option>
        <option v-for="entry in entries" :key="entry.id" :value="entry.id" :selected="isChosen(entry)">{{ entry.label }}</option>
      </select>
      <button :aria-disabled="state.chosen === 'pick'" @click="choose('pick')">Done</button>
    </div>
  </div>
</template>

<script>
module.exports = {
  methods: {
    isChosen({ id }) {
      return id === this.state.chosen;
    },
    // A button hands the keyboard to the board. A list does not, as its own keys go through it.
    choose(name) {
      this.command({ do: "tool", name });
      if (name === "pick") return;
      const board = this.$el.closest(".lab").querySelector(".surface");
      board.focus({ preventScroll: true });
      board.scrollIntoView({ block: "nearest" });
    },
  },
};
</script>
