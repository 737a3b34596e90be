<template>
  <div class="tools">
    <div class="row-of">
      <span>A click will</span>
      <div class="segments">
        <button v-for="entry in buttons" :key="entry.id" :aria-pressed="String(entry.id === state.chosen)" @click="choose(entry.id)">{{ entry.label }}</button>
        <select v-if="many" aria-label="Place an agent" :class="{ chosen: placing }" @change="choose($event.target.value)">
          <option disabled :selected="!placing">Place an agent</option>
          <option v-for="entry in state.placing" :key="entry.id" :value="entry.id" :selected="entry.id === state.chosen">{{ entry.label }}</option>
        </select>
      </div>
    </div>
    <div class="row-of">
      <span>Play yourself, as</span>
      <button v-for="role in ['evader', 'pursuer']" :key="role" @click="command({ do: 'take_over', role })">the {{ role }}</button>
    </div>
  </div>
</template>

<script>
module.exports = {
  computed: {
    many() {
      return this.state.placing.length > 2;
    },
    buttons() {
      return this.many ? this.state.tools : [...this.state.tools, ...this.state.placing];
    },
    placing() {
      return this.state.chosen.startsWith("place");
    },
  },
  methods: {
    choose(name) {
      this.command({ do: "tool", name });
    },
  },
};
</script>
