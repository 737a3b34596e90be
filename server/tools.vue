<template>
  <div class="row-of tools">
    <span>A click will</span>
    <div class="segments">
      <button v-for="entry in tools" :key="entry.id" :aria-pressed="String(entry.id === tool)" @click="choose(entry.id)">{{ entry.label }}</button>
    </div>
  </div>
</template>
