<template>
  <div class="welcome">
    <p class="matchup">
      <b class="pursuer">● {{ state.sides[0].who }}</b> ({{ state.sides[0].kinds }}) {{ state.verb }}
      <b class="evader">◆ {{ state.sides[1].who }}</b> ({{ state.sides[1].kinds }}) on the map {{ state.map }}.
      The reward is {{ state.pay[0] }} for a capture, and {{ state.pay[1] }} for any other step.
      <span v-if="state.story" class="story">{{ state.story }}</span>
    </p>
    <div class="row-of scenes">
      Try
      <button v-for="scene in state.scenes" :key="scene.name" @click="command({ do: 'scene', name: scene.name })">{{ scene.title }}</button>
    </div>
  </div>
</template>
