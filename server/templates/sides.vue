<template>
  <div class="sides">
    <p class="help">You choose the moves, and see only what your agent sees. The training is untouched.</p>
    <div class="row-of">
      <span>Play as</span>
      <button v-for="role in ['evader', 'pursuer']" :key="role" @click="command({ do: 'take_over', role })">the {{ role }}</button>
    </div>
  </div>
</template>
