<template>
  <dialog ref="dialog" class="preview" aria-label="The uploaded map" @cancel.prevent="command({ do: 'leave_map' })">
    <form @submit.prevent="command({ do: 'take_map', as_advised: asAdvised })">
      <h2>Play on {{ preview.name }}?</h2>
      <template v-if="preview.terrain">
        <svg role="img" aria-label="The map as it was read" :viewBox="`0 0 ${preview.terrain.width} ${preview.terrain.height}`">
          <rect :width="preview.terrain.width" :height="preview.terrain.height" fill="var(--floor)" />
          <path class="read-walls" :d="preview.terrain.walls" fill="var(--ink)" />
          <path :d="preview.terrain.edges" stroke="var(--muted)" vector-effect="non-scaling-stroke" />
          <path :d="preview.terrain.cut_off" fill="var(--muted)" />
        </svg>
        <p v-if="preview.terrain.edges">It is a graph, with {{ preview.floor }} to play on.</p>
        <p v-else>
          It is {{ preview.terrain.width }} × {{ preview.terrain.height }}, with {{ preview.floor }} to play on. Walls are dark.
          <template v-if="preview.terrain.cut_off">Grey floor is cut off from the rest.</template>
          <template v-if="preview.is_image">Each pixel of a picture is a cell, and only what is near white is floor.</template>
        </p>
      </template>
      <template v-if="preview.excerpt">
        <p>The file has marks of its own. List those that are wall, side by side or between commas. It begins:</p>
        <pre>{{ preview.excerpt }}</pre>
        <label>Marks that are wall <input v-model="walls" size="10" autocapitalize="off" spellcheck="false" @input="command({ do: 'name_walls', walls: $event.target.value })"></label>
      </template>
      <label v-if="preview.advice">
        <input v-model="asAdvised" type="checkbox">
        <span>Use {{ preview.advice }}, to suit its size.<template v-if="preview.portable"> That learner's table does not grow with the map.</template></span>
      </label>
      <p v-if="preview.fault" class="fault" role="alert">{{ preview.fault }}</p>
      <div class="row-of">
        <button type="button" class="end" @click="command({ do: 'leave_map' })">Cancel</button>
        <button class="main" :disabled="!preview.terrain" autofocus>Use this map</button>
      </div>
    </form>
  </dialog>
</template>

<script>
module.exports = {
  data: () => ({ walls: "", asAdvised: true }),
  mounted() {
    this.walls = this.preview.walls;
    this.$nextTick(() => this.$refs.dialog.showModal());
  },
  beforeDestroy() {
    this.$refs.dialog.close();
  },
};
</script>

<style id="pursuit-preview">
.lab dialog.preview { width: 32rem; overflow-wrap: anywhere; }
.lab .preview form { display: flex; flex-direction: column; gap: .6rem; }
.lab dialog.preview p { margin: 0; }
.lab .preview svg { height: min(18rem, 35vh); shape-rendering: crispEdges; }
.lab .preview pre { padding: .3rem .5rem; overflow: hidden; background: var(--floor); }
.lab .preview label { display: flex; align-items: center; gap: .5rem; white-space: normal; }
.lab .preview [type="checkbox"] { flex: none; }
.lab .preview .fault { color: #A84400; }
</style>
