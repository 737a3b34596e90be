<template>
  <form class="settings" @submit.prevent="command({ do: 'apply' })">
    <div class="row-of">
      <h2>Settings</h2>
      <button type="button" class="end" :disabled="!changed" @click="focusOn('preset'); command({ do: 'undo' })">Undo</button>
      <button class="main" :disabled="!changed">Apply</button>
    </div>
    <p v-if="changed" class="unapplied">The marked settings are not in use yet.</p>
    <div class="fields">
      <div class="field">
        <label>
          <span>Preset</span>
          <select name="preset" @change="choosePreset($event.target.value)">
            <option v-for="(_, name) in form.presets" :key="name" :selected="name === preset">{{ name }}</option>
            <option disabled :selected="!preset">custom</option>
          </select>
        </label>
        <small>{{ form.preset_help[preset] || "Your own choice of learner and rates." }}</small>
      </div>
      <details v-for="group in form.groups" :key="group.title">
        <summary>{{ group.title }}<b v-if="group.fields.some(isChanged)"> •</b></summary>
        <div v-for="field in group.fields.filter(isListed)" :key="field.name" class="field" :class="{ changed: isChanged(field), refused: field.fault, parameter: field.parameter, removable: field.removable }">
          <label>
            <span>{{ field.label }}</span>
            <select v-if="field.choices.length" :name="field.name" :disabled="!!field.belongs_to" :aria-invalid="!!field.fault" @change="set({ [field.name]: $event.target.value })">
              <option v-for="choice in field.choices" :key="choice" :value="choice" :selected="choice === values[field.name]">{{ choice }}</option>
              <option v-if="Array.isArray(values[field.name])" key="a new pool" disabled :selected="true">a pool</option>
            </select>
            <input v-else-if="field.switch" type="checkbox" :name="field.name" :checked="values[field.name]" :disabled="!!field.belongs_to" :aria-invalid="!!field.fault" @change="set({ [field.name]: $event.target.checked })">
            <input v-else :name="field.name" :value="values[field.name]" :placeholder="field.empty" :disabled="!!field.belongs_to" :aria-invalid="!!field.fault" @input="set({ [field.name]: $event.target.value })">
          </label>
          <button v-if="field.removable" type="button" class="remove" :aria-label="`Remove ${field.label}`" @click="set({ [field.name]: null })">×</button>
          <div v-if="isPool(field)" class="pool" role="group" :aria-label="`The ${field.name}s' pool`">
            <small>One plays each episode</small><small>Weight</small>
            <template v-for="([member, weight], place) in rowsOf(field)">
              <select :key="`member ${place}`" :aria-label="`Member ${place + 1}`" @change="setRow(field, place, [$event.target.value, weight])">
                <option v-for="choice in field.pool.members" :key="choice" :value="choice" :selected="choice === member">{{ choice }}</option>
              </select>
              <input :key="`weight ${place}`" :value="weight" inputmode="decimal" :aria-label="`Weight of member ${place + 1}`" @input="setRow(field, place, [member, $event.target.value])">
              <button :key="`remove ${place}`" type="button" class="remove" :aria-label="`Remove member ${place + 1}`" @click="focusOn(field.name); setRow(field, place)">×</button>
            </template>
          </div>
          <small v-if="field.fault" class="fault">{{ field.fault }}</small>
          <small v-if="field.belongs_to" class="orphan">Not used: it belongs to {{ field.belongs_to }}.</small>
          <small>
            {{ field.help }}
            <button v-if="field.pool" type="button" class="link" :aria-label="isPool(field) ? `Add a member to the ${field.name}s' pool` : `Make a pool of ${field.name}s`" @click="addMember(field)">{{ isPool(field) ? "Add a member" : "Make a pool" }}</button>
          </small>
        </div>
        <div v-if="group.adds" class="adding">
          <small>Let a side or one agent differ from the others.</small>
          <select aria-label="For whom" @change="chosen.who = $event.target.value">
            <option v-for="{ key, label } in form.adding.whom" :key="key" :value="key" :selected="key === who.key">{{ label }}</option>
          </select>
          <select aria-label="Which setting" @change="chosen.name = $event.target.value">
            <option v-for="[name, label] in form.adding.names[who.role]" :key="name" :value="name" :selected="name === ownName">{{ label }}</option>
          </select>
          <button type="button" @click="command({ do: 'add_own', who: who.key, name: ownName })">Add</button>
        </div>
      </details>
    </div>
  </form>
</template>

<script>
module.exports = {
  // What is typed is held here too, since the server's echo of it comes a moment late.
  data: () => ({ typed: {}, chosen: { who: "", name: "" } }),
  created() {
    this.typed = this.form.draft;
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
        field.scrollIntoView({ block: "center" }); // and so clear of the message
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
    // Without what only spells the value in use in another way, as 1 does 1.0.
    meant() {
      const typed = Object.entries(this.typed).filter(([name, value]) => this.form.respelt[name] !== value);
      return { ...this.current, ...Object.fromEntries(typed) };
    },
    changed() {
      return this.fields.some(this.isChanged);
    },
    refused() {
      return this.fields.map((field) => field.fault).join("");
    },
    who() {
      const { whom } = this.form.adding;
      return whom.find(({ key }) => key === this.chosen.who) || whom[0];
    },
    ownName() {
      const names = this.form.adding.names[this.who.role].map(([name]) => name);
      return names.includes(this.chosen.name) ? this.chosen.name : names[0];
    },
    preset() {
      const matches = (preset) => Object.entries(preset).every(([name, value]) => this.meant[name] === value);
      return Object.keys(this.form.presets).find((name) => matches(this.form.presets[name]));
    },
  },
  methods: {
    set(changes) {
      this.typed = { ...this.typed, ...changes };
      this.command({ do: "draft", changes: this.typed });
    },
    // A preset may name more than the others do. What the last one typed goes with it.
    choosePreset(name) {
      const last = this.form.presets[this.lastPreset] || {};
      this.typed = Object.fromEntries(Object.entries(this.typed).filter(([key, value]) => last[key] !== value));
      this.lastPreset = name;
      this.set(this.form.presets[name]);
    },
    // For a button that goes when it is pressed, which would drop the keyboard's focus.
    focusOn(name) {
      this.$el.elements[name].focus({ preventScroll: true });
    },
    isChanged({ name, value }) {
      return this.meant[name] !== value;
    },
    isListed({ name }) {
      return this.values[name] !== null;
    },
    // A side's value is the label of one of its choices, or the rows of a pool that is being built.
    isPool({ name, pool }) {
      return Boolean(pool) && (Array.isArray(this.values[name]) || pool.pools.includes(this.values[name]));
    },
    rowsOf({ name, pool }) {
      return Array.isArray(this.values[name]) ? this.values[name] : pool.rows[this.values[name]];
    },
    setRow(field, place, ...row) {
      const { name, pool } = field;
      const rows = [...this.rowsOf(field)];
      rows.splice(place, 1, ...row);
      const same = pool.pools.find((label) => JSON.stringify(pool.rows[label]) === JSON.stringify(rows));
      const alone = rows.length === 1 && rows[0][0] in pool.rows && rows[0][0];
      this.set({ [name]: same || alone || rows });
    },
    addMember(field) {
      const { members } = field.pool;
      const rows = this.rowsOf(field);
      const unused = members.find((member) => rows.every(([taken]) => taken !== member));
      this.setRow(field, rows.length, [unused || members[0], "1"]);
    },
  },
};
</script>

<style id="pursuit-settings">
.lab .settings { display: flex; flex-direction: column; gap: .5rem; min-height: 0; }
.lab .settings > .row-of:first-child { position: sticky; top: 0; z-index: 1; padding: .2rem 0; background: white; }
.lab .unapplied { color: var(--blue); }
.lab .fields details { border-top: 1px solid var(--rule); }
.lab .fields summary { margin: 0; padding: .35rem 0; }
.lab .fields * { scroll-margin-top: 3rem; }
.lab .field { display: grid; grid-template-columns: 1fr 8rem; align-items: center; margin-bottom: .7rem; white-space: normal; overflow-wrap: anywhere; }
.lab .field > label { display: grid; grid-column: 1 / 3; grid-template-columns: subgrid; align-items: center; white-space: normal; }
.lab .field.removable { grid-template-columns: 1fr 6.4rem 1.6rem; }
.lab .field.parameter { padding-left: .6rem; border-left: 2px solid var(--rule); }
.lab .field select, .lab .field input:not([type]) { width: 100%; height: 1.7rem; }
.lab .field [type="checkbox"] { justify-self: start; }
.lab .field small, .lab .adding small { grid-column: 1 / -1; color: var(--muted); font-size: inherit; }
.lab .field.changed span { color: var(--blue); font-weight: 700; }
.lab .field.refused span, .lab .field .fault, .lab .field .orphan { color: #A84400; }
.lab .field [aria-invalid] { border-color: var(--vermilion); }
.lab .field .remove { height: 1.7rem; padding: 0; border: none; color: var(--muted); font-size: 1.1rem; }
.lab .field .link { height: auto; padding: 0; border: none; color: var(--blue); text-decoration: underline; }
.lab .pool { grid-column: 1 / -1; display: grid; grid-template-columns: minmax(0, 1fr) 3.4rem 1.6rem; gap: 2px .2rem; margin: .2rem 0; padding-left: .6rem; border-left: 2px solid var(--rule); }
.lab .pool small { grid-column: 1; }
.lab .pool small + small { grid-column: 2 / -1; }
.lab .refused .pool { border-color: var(--vermilion); }
.lab .adding { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr) auto; gap: .2rem; margin-bottom: .35rem; }
.lab .adding select, .lab .adding button { width: 100%; height: 1.7rem; }
@media (pointer: coarse) {
  .lab .field.removable { grid-template-columns: 1fr 6.4rem 44px; }
  .lab .pool { grid-template-columns: minmax(0, 1fr) 3.4rem 44px; }
}
</style>
