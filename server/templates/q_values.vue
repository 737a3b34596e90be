<template>
  <div class="q-values">
    <div class="row-of">
      <h2>Q-values</h2>
      <select v-if="q_values.pursuers > 1" aria-label="Whose values" @change="inspect({ pursuer: Number($event.target.value) })">
        <option v-for="number in q_values.pursuers" :key="number" :value="number - 1" :selected="number - 1 === q_values.inspected">Pursuer {{ number }}</option>
      </select>
      <label class="end" title="Show the policy for an evader that was last seen on the picked cell, and is out of sight now">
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
      this.command({ do: "inspect", pursuer: inspected, as_hidden, ...change });
    },
  },
};
</script>
