<template>
  <div class="runs">
    <table>
      <thead>
        <tr>
          <th></th>
          <th title="While learning: the means over the last 1,000 episodes">Last 1,000<br>reward · caught</th>
          <th title="Press Evaluate for these">Evaluated<br>steps · caught</th>
        </tr>
      </thead>
      <tr v-for="run in runs" :key="run.number || 0">
        <td>
          <label>
            <input type="checkbox" :style="{ visibility: run.number ? '' : 'hidden' }" :checked="run.shown" @change="command({ do: 'show_curve', number: run.number, shown: $event.target.checked })">
            <svg width="20" height="6"><path d="M0 3h20" :stroke="run.colour" :stroke-dasharray="run.dashes" stroke-width="2.5" /></svg>
            <span>{{ run.label }}</span>
          </label>
        </td>
        <td>{{ run.learning || "–" }}</td>
        <td class="evaluated">{{ run.frozen || "–" }}<small v-if="run.frozen_after" title="It has trained further since">{{ run.frozen_after }}</small></td>
      </tr>
    </table>
  </div>
</template>
