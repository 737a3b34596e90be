<template>
  <div class="pursuit-curve" :style="colours">
    <div class="key">
      <b>Reward</b>
      <span><i class="dot"></i>An episode</span>
      <span><i class="line"></i>Mean of {{ curve.bin.toLocaleString("en") }}</span>
      <span v-if="curve.bound"><i class="bound"></i>Best possible: {{ curve.bound.steps }} steps</span>
    </div>
    <div class="plot" style="flex: 2.4">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Reward by episode">
        <path v-for="[y] in curve.y_ticks" :key="y" class="rule" :d="`M0 ${y}h100`" />
        <path class="dots" :d="curve.dots" />
        <path v-if="curve.bound" class="bound" :d="`M0 ${curve.bound.y}h100`" />
        <polyline v-for="line in curve.lines" :key="line.colour + line.dashes" class="reward" :points="line.reward" :stroke="line.colour" :stroke-dasharray="line.dashes" />
      </svg>
      <span v-for="[y, label] in curve.y_ticks" :key="y" class="y" :style="{ top: y + '%' }">{{ label }}</span>
      <p v-if="curve.empty">The curve grows as episodes finish.</p>
    </div>
    <div class="key" style="margin-top: 2px"><b>Capture rate</b></div>
    <div class="plot" style="flex: 1">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Capture rate by episode">
        <path class="rule" d="M0 0h100M0 50h100M0 100h100" />
        <polyline v-for="line in curve.lines" :key="line.colour + line.dashes" class="caught" :points="line.caught" :stroke="line.colour" :stroke-dasharray="line.dashes" />
      </svg>
      <span v-for="y in [0, 100]" :key="'y' + y" class="y" :style="{ top: y + '%' }">{{ 100 - y }}%</span>
      <span v-for="[x, label] in curve.x_ticks" :key="x" class="x" :style="{ left: x + '%' }">{{ label }}</span>
    </div>
    <div class="axis">Episodes trained{{ curve.log ? ", on a log scale" : "" }}</div>
  </div>
</template>

<style id="pursuit-curve">
.pursuit-curve { display: flex; flex-direction: column; height: 100%; min-height: 0; font-size: .82rem; color: var(--muted); }
.pursuit-curve .key { display: flex; flex-wrap: wrap; gap: 0 12px; margin: 2px 0 8px; }
.pursuit-curve .key b { color: var(--ink); margin-right: auto; }
.pursuit-curve .key span { display: flex; align-items: center; gap: 5px; }
.pursuit-curve i.dot { width: 5px; height: 5px; border-radius: 50%; background: var(--sky); }
.pursuit-curve i.line { width: 14px; border-top: 2px solid var(--blue); }
.pursuit-curve i.bound { width: 14px; border-top: 2px dashed var(--muted); }
.pursuit-curve .plot { position: relative; margin: 0 24px 8px 50px; }
.pursuit-curve .plot p { position: absolute; top: 40%; width: 100%; text-align: center; }
.pursuit-curve svg { position: absolute; width: 100%; height: 100%; overflow: visible; clip-path: inset(-3px); }
.pursuit-curve svg * { fill: none; vector-effect: non-scaling-stroke; stroke-linejoin: round; }
.pursuit-curve .rule { stroke: var(--rule); }
.pursuit-curve .dots { stroke: var(--sky); stroke-width: 3; stroke-linecap: round; opacity: .55; }
.pursuit-curve path.bound { stroke: var(--muted); stroke-width: 1.5; stroke-dasharray: 5 4; }
.pursuit-curve polyline { stroke-width: 2; }
.pursuit-curve .y { position: absolute; right: 100%; transform: translate(-6px, -50%); white-space: nowrap; }
.pursuit-curve .x { position: absolute; top: 100%; transform: translate(-50%, 3px); }
.pursuit-curve .axis { margin-top: 13px; text-align: center; }
</style>
