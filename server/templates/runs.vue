<template>
  <div v-show="runs.length > 1 || runs[0].learning || runs[0].frozen" class="runs" tabindex="0" role="group" aria-label="The runs">
    <table>
      <thead>
        <tr>
          <th>Episodes<br>trained</th>
          <th>Last 1,000<br>reward · caught</th>
          <th>Evaluated<br>steps · caught</th>
        </tr>
      </thead>
      <tbody v-for="run in runs" :key="run.number || 0">
        <tr>
          <td colspan="3">
            <label>
              <input type="checkbox" :style="{ visibility: run.number ? '' : 'hidden' }" :checked="run.shown" @change="command({ do: 'show_curve', number: run.number, shown: $event.target.checked })">
              <svg width="20" height="6"><path d="M0 3h20" :stroke="run.colour" :stroke-dasharray="run.dashes" stroke-width="2.5" /></svg>
              <span>{{ run.label }}</span>
            </label>
          </td>
        </tr>
        <tr>
          <td class="episodes">{{ run.episodes }}</td>
          <td class="recent">{{ run.learning || "–" }}</td>
          <td class="evaluated">{{ run.frozen || "–" }}<small v-if="run.frozen_after">{{ run.frozen_after }}</small></td>
        </tr>
      </tbody>
    </table>
  </div>
</template>
