<template>
  <form class="settings" @submit.prevent="command({ do: 'settings', changes })">
    <div class="row-of">
      <h2>Settings</h2>
      <button type="button" class="end" :disabled="!changed" @click="draft = {}">Undo</button>
      <button class="main" :disabled="!changed">Apply</button>
    </div>
    <div class="fields">
      <label class="field">
        <span>preset</span>
        <select name="preset" :value="preset" @change="draft = { ...draft, ...form.presets[$event.target.value] }">
          <option v-for="(_, name) in form.presets" :key="name">{{ name }}</option>
          <option disabled>custom</option>
        </select>
      </label>
      <component :is="common ? 'div' : 'details'" v-for="common in [true, false]" :key="String(common)">
        <summary v-if="!common">More settings</summary>
        <label v-for="field in form.fields.filter((f) => f.common === common)" :key="field.name" class="field" :class="{ changed: field.name in changes }">
          <span>{{ field.name.replace(".", ".\u200b") }}</span>
          <select v-if="field.choices.length" :name="field.name" :value="values[field.name]" @change="$set(draft, field.name, $event.target.value)">
            <option v-for="choice in field.choices" :key="choice" :value="choice">{{ choice }}</option>
          </select>
          <input v-else-if="typeof field.value === 'boolean'" type="checkbox" :name="field.name" :checked="values[field.name]" @change="$set(draft, field.name, $event.target.checked)">
          <input v-else :name="field.name" :value="values[field.name]" :placeholder="field.empty" inputmode="decimal" @input="$set(draft, field.name, $event.target.value)">
          <small>{{ field.help }}</small>
        </label>
      </component>
    </div>
  </form>
</template>

<script>
module.exports = {
  data: () => ({ draft: {} }),
  watch: {
    form() {
      this.draft = {};
    },
  },
  computed: {
    current() {
      return Object.fromEntries(this.form.fields.map((field) => [field.name, field.value]));
    },
    values() {
      return { ...this.current, ...this.draft };
    },
    changes() {
      return Object.fromEntries(Object.entries(this.draft).filter(([name, value]) => value !== this.current[name]));
    },
    changed() {
      return Object.keys(this.changes).length > 0;
    },
    preset() {
      const matches = (preset) => Object.entries(preset).every(([name, value]) => this.values[name] === value);
      return Object.keys(this.form.presets).find((name) => matches(this.form.presets[name])) || "custom";
    },
  },
};
</script>
