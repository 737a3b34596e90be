<template>
  <div class="q-values">
    <div class="row-of">
      <button :aria-pressed="String(q_values.policy_shown)" data-for-board @click="command({ do: q_values.policy_shown ? 'unpick' : 'show_policy' })">Show policy</button>
      <select v-if="q_values.players.length > 1" aria-label="Whose values" @change="inspect({ player: Number($event.target.value) })">
        <option v-for="{ place, label } in q_values.players" :key="place" :value="place" :selected="place === q_values.inspected">{{ label }}</option>
      </select>
    </div>
    <label class="choice">
      <input type="checkbox" :checked="q_values.as_hidden" @change="inspect({ as_hidden: $event.target.checked })"> For an opponent that is out of sight
    </label>
    <h3 v-if="q_values.rows">{{ q_values.mixed ? "Each move's chance, and its Q-value" : "Each move's Q-value" }}</h3>
    <!-- It keeps its height at a capture, which has no values, so that nothing below it jumps. -->
    <div class="values" :style="{ minHeight: q_values.rows + 'lh' }" :class="{ unsettled: !q_values.settled, mixed: q_values.mixed }">
      <div v-for="value in q_values.values" :key="value.action" class="value" :class="{ best: value.best }">
        <span>{{ value.action }}</span>
        <div><i :style="{ width: value.share + '%' }"></i></div>
        <span v-if="q_values.mixed" class="chance">{{ value.chance }}</span>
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
