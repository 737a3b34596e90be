<template>
  <form class="settings" @submit.prevent="command({ do: 'apply' })">
    <div class="row-of">
      <h2>Settings</h2>
      <button type="button" class="end" :disabled="!changed" @click="command({ do: 'undo' })">Undo</button>
      <button class="main" :disabled="!changed">Apply</button>
    </div>
    <p v-if="changed" class="unapplied">The marked settings are not in use yet.</p>
    <div class="fields">
      <label class="field">
        <span>Start from</span>
        <select name="preset" @change="set(form.presets[$event.target.value])">
          <option v-for="(_, name) in form.presets" :key="name" :selected="name === preset">{{ name }}</option>
          <option disabled :selected="!preset">custom</option>
        </select>
      </label>
      <details v-for="group in form.groups" :key="group.title" :ref="group.title">
        <summary>{{ group.title }}<b v-if="group.fields.some(isChanged)"> •</b></summary>
        <label v-for="field in group.fields" :key="field.name" class="field" :class="{ changed: isChanged(field), refused: field.fault, parameter: field.owner }">
          <span :title="field.name">{{ field.label }}</span>
          <select v-if="field.choices.length" :name="field.name" :aria-invalid="!!field.fault" @change="set({ [field.name]: $event.target.value })">
            <option v-for="choice in field.choices" :key="choice" :value="choice" :selected="choice === values[field.name]">{{ choice }}</option>
          </select>
          <input v-else-if="typeof field.value === 'boolean'" type="checkbox" :name="field.name" :checked="values[field.name]" :disabled="isOrphan(field)" :aria-invalid="!!field.fault" @change="set({ [field.name]: $event.target.checked })">
          <input v-else :name="field.name" :value="values[field.name]" :placeholder="field.empty" :disabled="isOrphan(field)" :aria-invalid="!!field.fault" @input="set({ [field.name]: $event.target.value })">
          <small v-if="field.fault" class="fault">{{ field.fault }}</small>
          <small v-if="isOrphan(field)" class="orphan">Not used: it belongs to {{ current[field.owner] }}.</small>
          <small>{{ field.help }}</small>
        </label>
      </details>
    </div>
  </form>
</template>

<script>
module.exports = {
  // What is typed is held here too, since the server's echo of it comes a moment late.
  data: () => ({ typed: {} }),
  created() {
    this.typed = this.form.draft;
  },
  mounted() {
    for (const { title, open } of this.form.groups) this.$refs[title][0].open = open;
  },
  watch: {
    "form.version"() {
      this.typed = this.form.draft;
    },
    refused() {
      this.$nextTick(() => {
        const field = this.$el.querySelector(".refused");
        if (!field) return;
        field.closest("details").open = true;
        field.scrollIntoView({ block: "nearest" });
      });
    },
  },
  computed: {
    fields() {
      return this.form.groups.flatMap((group) => group.fields);
    },
    current() {
      return Object.fromEntries(this.fields.map((field) => [field.name, field.value]));
    },
    values() {
      return { ...this.current, ...this.typed };
    },
    changed() {
      return this.fields.some(this.isChanged);
    },
    refused() {
      return this.fields.map((field) => field.fault).join("");
    },
    preset() {
      const matches = (preset) => Object.entries(preset).every(([name, value]) => this.values[name] === value);
      return Object.keys(this.form.presets).find((name) => matches(this.form.presets[name]));
    },
  },
  methods: {
    set(changes) {
      this.typed = { ...this.typed, ...changes };
      this.command({ do: "draft", changes: this.typed });
    },
    isChanged({ name, value }) {
      return this.values[name] !== value;
    },
    isOrphan({ owner }) {
      return Boolean(owner) && this.values[owner] !== this.current[owner];
    },
  },
};
</script>
