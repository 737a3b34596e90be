<template>
  <details class="drawer">
    <summary @click="reveal"><h2>{{ title }}</h2> <span>{{ about }}</span></summary>
    <div @click="clicked">
      <jupyter-widget v-for="child in children" :key="child" :widget="child"></jupyter-widget>
    </div>
  </details>
</template>

<script>
module.exports = {
  // `wanted` lists what is in the drawer that the visitor must see.
  mounted() {
    this.offer();
  },
  watch: {
    wanted: "offer",
  },
  methods: {
    offer() {
      if (this.wanted.length) this.$el.open = true;
    },
    reveal() {
      requestAnimationFrame(() => this.$el.scrollIntoView({ block: "nearest" }));
    },
    // Some controls act on the board, which on a small screen is far away.
    clicked({ target }) {
      if (!target.closest("[data-for-board]")) return;
      this.$el.closest(".lab").querySelector(".watch").scrollIntoView({ block: "nearest" });
    },
  },
};
</script>
