<template>
  <div class="probes">
    <p class="help">Evaluate plays {{ probes.frozen_episodes }} frozen episodes, with no learning and no exploring. The worst case is against the opponent that best answers the policy.</p>
    <div class="row-of">
      <button @click="command({ do: 'evaluate' })">Evaluate</button>
      <button @click="command({ do: 'find_worst_case', side })">Worst case</button>
      <select v-model="side" aria-label="Whose worst case">
        <option value="pursuer">of pursuers</option>
        <option value="evader">of evaders</option>
      </select>
    </div>
    <div role="status" aria-label="Results">
      <p v-if="probes.evaluation" class="found">{{ probes.evaluation }}</p>
      <p v-if="probes.worst_case" class="found worst-case">{{ probes.worst_case }}</p>
    </div>
    <div v-if="probes.can_replay" class="row-of">
      <button data-for-board @click="command({ do: 'replay_answer' })">Replay the best answer</button>
    </div>
    <h3>Heat maps</h3>
    <div class="row-of">
      <button v-for="of in probes.heat_maps" :key="of" :aria-pressed="String(of === probes.heat_shown)" data-for-board @click="command(of === probes.heat_shown ? { do: 'unpick' } : { do: 'show_heat', of })">{{ of[0].toUpperCase() + of.slice(1) }}</button>
    </div>
    <h3>Watch it frozen</h3>
    <label class="choice">
      <input type="checkbox" role="switch" :checked="probes.learning" @change="command({ do: 'learning', on: $event.target.checked })"> Learning, while you watch
    </label>
    <template v-if="probes.tally">
      <p class="tally">{{ probes.tally }}</p>
      <form class="row-of" @submit.prevent="command({ do: 'replay', seed: seed || 0 })">
        <label>Episode seed <input v-model.trim="seed" placeholder="0" style="width: 5rem"></label>
        <button data-for-board>Replay</button>
      </form>
      <p class="help">The command pursuit diagnose gives the seeds of misses.</p>
    </template>
  </div>
</template>

<script>
module.exports = {
  data: () => ({ side: "pursuer", seed: "" }),
};
</script>
