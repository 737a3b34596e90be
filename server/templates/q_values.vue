<template>
  <div class="q-values">
    <div class="row-of">
      <h2>Q-values</h2>
      <select v-if="q_values.players.length > 1" aria-label="Whose values" @change="inspect({ player: Number($event.target.value) })">
        <option v-for="{ place, label } in q_values.players" :key="place" :value="place" :selected="place === q_values.inspected">{{ label }}</option>
      </select>
      <label class="end" title="Show the policy for an opponent that was last seen on the picked cell, and is out of sight now">
        <input type="checkbox" :checked="q_values.as_hidden" @change="inspect({ as_hidden: $event.target.checked })"> Policy out of sight
      </label>
    </div>
    <div class="values" :class="{ untried: !q_values.tried, many: q_values.values.length > 5 }">
      <div v-for="value in q_values.values" :key="value.action" class="value" :class="{ best: value.best }">
        <span>{{ value.action }}</span>
        <div><i :style="{ width: value.share + '%' }"></i></div>
        <span>{{ value.text }}</span>
      </div>
    </div>
    <div class="words">
      <p class="move">{{ q_values.move }}</p>
      <p class="state">{{ q_values.state }}</p>
    </div>
  </div>
</template>

<script>
module.exports = {
  methods: {
    inspect(change) {
      const { inspected, as_hidden } = this.q_values;
      this.command({ do: "inspect", player: inspected, as_hidden, ...change });
    },
  },
};
</script>
