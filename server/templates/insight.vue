<template>
  <div class="insight">
    <div class="row-of">
      <h2>Q-values</h2>
      <select v-if="insight.pursuers > 1" aria-label="Whose values" @change="inspect({ pursuer: Number($event.target.value) })">
        <option v-for="number in insight.pursuers" :key="number" :value="number - 1" :selected="number - 1 === insight.inspected">Pursuer {{ number }}</option>
      </select>
      <label class="end" title="Show the policy for an evader that was last seen on the picked cell, and is out of sight now">
        <input type="checkbox" :checked="insight.as_hidden" @change="inspect({ as_hidden: $event.target.checked })"> Policy out of sight
      </label>
    </div>
    <div class="values" :class="{ untried: !insight.tried, many: insight.values.length > 5 }">
      <div v-for="value in insight.values" :key="value.action" class="value" :class="{ best: value.best }">
        <span>{{ value.action }}</span>
        <div><i :style="{ width: value.share + '%' }"></i></div>
        <span>{{ value.text }}</span>
      </div>
    </div>
    <div class="words">
      <p class="move">{{ insight.move }}</p>
      <p class="state">{{ insight.state }}</p>
    </div>
  </div>
</template>

<script>
module.exports = {
  methods: {
    inspect(change) {
      const { inspected, as_hidden } = this.insight;
      this.command({ do: "inspect", pursuer: inspected, as_hidden, ...change });
    },
  },
};
</script>
