<template>
  <div class="pursuit-board" :style="colours">
    <!-- Clicks are caught here, since one on an SVG that is being redrawn gets lost. -->
    <div class="surface" @pointerdown.left="pressed">
      <svg ref="svg" role="img" aria-label="The board" :viewBox="`0 0 ${terrain.width} ${terrain.height}`">
        <rect :width="terrain.width" :height="terrain.height" :fill="policy ? 'var(--unvisited)' : 'var(--floor)'" />
        <g v-if="policy" class="policy">
          <path v-for="layer in policy.layers" :key="layer.colour" :d="layer.cells" :fill="layer.colour" />
          <path v-for="layer in policy.layers" :key="'arrows' + layer.colour" class="arrows" :d="layer.arrows" :stroke="layer.ink" />
        </g>
        <path v-else class="lit" :d="frame.lit" />
        <path class="lines" :d="lines" />
        <path class="walls" :d="terrain.walls" />
        <g transform="translate(.5 .5)">
          <g :opacity="policy ? 0.45 : 1">
            <polyline v-for="(token, i) in frame.tokens" :key="'trail' + i" class="trail" :class="token.role" :points="token.trail" />
            <path v-for="at in frame.seen" :key="'seen' + at" class="seen" :d="diamond" :style="placed(at)" />
            <g v-for="(token, i) in frame.tokens" :key="i" class="token" :class="token.role" :data-at="token.at.join()" :style="placed(token.at)">
              <circle v-if="token.caught" class="capture" r=".62" />
              <circle v-if="token.role === 'pursuer'" class="body" r=".35" />
              <path v-else class="body" :d="diamond" :transform="token.caught ? 'scale(.6)' : ''" />
              <text y=".13">{{ token.caught ? "" : token.label }}</text>
            </g>
          </g>
          <g v-if="policy" class="evader" :style="placed(policy.at)"><path class="body" :d="diamond" /></g>
        </g>
      </svg>
    </div>
    <div v-if="policy" class="key">
      <span><i class="mark evader"></i>Evader, if here</span>
      <span v-if="policy.range">Value {{ policy.range[0] }} <i class="scale" :style="{ background: `linear-gradient(90deg, ${policy.scale})` }"></i>{{ policy.range[1] }}</span>
      <span>→ Greedy move</span>
      <span><i style="background: var(--unvisited)"></i>Never visited</span>
    </div>
    <div v-else class="key">
      <span><i class="mark pursuer"></i>Pursuer</span>
      <span><i class="mark evader"></i>Evader</span>
      <span><i class="mark seen"></i>{{ frame.seen_label }}</span>
      <span><i style="background: var(--lit); outline: 1px solid var(--rule)"></i>In sight</span>
      <span><i style="background: var(--wall)"></i>Wall</span>
      <span><i class="mark trail"></i>Trail</span>
      <span><i class="mark capture"></i>Capture</span>
    </div>
  </div>
</template>

<script>
module.exports = {
  computed: {
    diamond: () => "M0 -.42L.42 0L0 .42L-.42 0z",
    lines() {
      const { width, height } = this.terrain;
      const across = Array.from({ length: height }, (_, y) => `M0 ${y}h${width}`);
      const down = Array.from({ length: width }, (_, x) => `M${x} 0v${height}`);
      return [...across, ...down].join("");
    },
  },
  methods: {
    placed([x, y]) {
      // On a large map, agents are drawn larger than their cells, so that they can be found.
      const scale = Math.max(1, Math.max(this.terrain.width, this.terrain.height) / 20);
      return { transform: `translate(${x}px, ${y}px) scale(${scale})` };
    },
    pressed(event) {
      const toBoard = this.$refs.svg.getScreenCTM().inverse();
      const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(toBoard);
      const { width, height } = this.terrain;
      const [x, y] = [Math.floor(point.x), height - 1 - Math.floor(point.y)];
      if (x >= 0 && x < width && y >= 0 && y < height) this.clicked({ x, y });
    },
  },
};
</script>

<style id="pursuit-board">
.pursuit-board { display: flex; flex-direction: column; gap: 8px; height: 100%; min-height: 0; color: var(--ink); }
.pursuit-board .surface { position: relative; flex: 1; min-height: 0; cursor: pointer; }
.pursuit-board svg { position: absolute; width: 100%; height: 100%; overflow: visible; pointer-events: none; }
.pursuit-board .pursuer { --side: var(--pursuer); }
.pursuit-board .evader { --side: var(--evader); }
.pursuit-board .lit { fill: var(--lit); }
.pursuit-board .lines { stroke: white; stroke-width: .035; }
.pursuit-board .walls { fill: var(--wall); stroke: var(--wall); stroke-width: .035; }
.pursuit-board .arrows, .pursuit-board polyline { fill: none; stroke-width: .08; stroke-linecap: round; stroke-linejoin: round; }
.pursuit-board polyline { stroke: var(--side); stroke-width: .15; opacity: .3; }
.pursuit-board .token { transition: transform 70ms linear; }
.pursuit-board .body { fill: var(--side); stroke: white; stroke-width: .06; }
.pursuit-board path.seen { fill: none; stroke: var(--evader); stroke-width: .06; stroke-dasharray: .13 .08; }
.pursuit-board circle.capture { fill: none; stroke: var(--capture); stroke-width: .14; }
.pursuit-board text { fill: white; font-size: .38px; font-weight: 700; text-anchor: middle; }
.pursuit-board .key { display: flex; flex-wrap: wrap; justify-content: center; gap: 2px 11px; font-size: .75rem; }
.pursuit-board .key span { display: flex; align-items: center; gap: 5px; }
.pursuit-board .key i { width: 11px; height: 11px; }
.pursuit-board .key i.scale { width: 80px; }
.pursuit-board .mark.pursuer { background: var(--side); border-radius: 50%; }
.pursuit-board .mark.evader { background: var(--side); transform: rotate(45deg) scale(.85); }
.pursuit-board .mark.seen { border: 2px dashed var(--evader); transform: rotate(45deg) scale(.85); }
.pursuit-board .key .mark.trail { height: 4px; background: var(--pursuer); opacity: .3; }
.pursuit-board .mark.capture { border: 2px solid var(--capture); border-radius: 50%; }
</style>
