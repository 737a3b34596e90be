<template>
  <div class="tools">
    <div class="segments" role="group" aria-label="What a click on the board does" title="What a click on the board does">
      <button v-for="entry in state.buttons" :key="entry.id" :aria-pressed="String(isChosen(entry))" @click="choose(entry.id)">{{ entry.label }}</button>
      <select v-for="(entries, title) in state.lists" :key="title" :aria-label="title" :class="{ chosen: entries.some(isChosen) }" :style="{ width: entries.some(isChosen) ? 'auto' : title.length * 0.55 + 2.2 + 'em' }" @change="choose($event.target.value)">
        <option disabled :selected="!entries.some(isChosen)">{{ title }}</option>
        <option v-for="entry in entries" :key="entry.id" :value="entry.id" :selected="isChosen(entry)">{{ entry.label }}</option>
      </select>
    </div>
    <div class="row-of">
      <span>Play yourself, as</span>
      <button v-for="role in ['evader', 'pursuer']" :key="role" @click="command({ do: 'take_over', role })">the {{ role }}</button>
    </div>
  </div>
</template>

<script>
module.exports = {
  methods: {
    isChosen({ id }) {
      return id === this.state.chosen;
    },
    choose(name) {
      this.command({ do: "tool", name });
    },
  },
};
</script>
