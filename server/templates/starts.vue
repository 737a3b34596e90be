<template>
  <div class="unused-starts" :class="sides.map(({ role }) => `of-${role}s`)" role="status">
    <span>
      The outlined start cells are not in use yet.
      <template v-for="{ role, agents, more } in sides">Paint {{ more }} for the {{ agents }} {{ role }}s. </template>
    </span>
    <button @click="command({ do: 'unpaint' })">Undo the painting</button>
  </div>
</template>

<style id="pursuit-starts">
.lab .unused-starts { display: flex; align-items: center; justify-content: space-between; gap: .5rem; padding: .3rem .5rem; border-left: .3rem solid var(--vermilion); background: var(--floor); }
.lab .unused-starts button { flex: none; }
.lab:has(.of-pursuers) path.starts.pursuer, .lab:has(.of-evaders) path.starts.evader { fill: transparent; stroke: var(--side); stroke-width: .08; stroke-dasharray: .15 .1; opacity: 1; }
</style>
