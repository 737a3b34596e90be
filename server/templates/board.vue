<template>
  <div class="pursuit-board" :style="colours">
    <div class="frame">
      <!-- Clicks are caught here, since one on an SVG that is being redrawn gets lost. -->
      <div class="surface" :class="{ zoomed: zoom > 1 }" tabindex="0" role="application" aria-label="The board. Arrow keys choose a cell, Enter uses it, and plus and minus zoom."
        @pointerdown="down" @pointermove="moved" @pointerup="up" @pointercancel="fingers.clear()" @wheel="wheeled" @keydown="pressed">
        <svg ref="svg" :viewBox="view.join(' ')">
          <pattern id="pursuit-hatching" width=".25" height=".25" patternUnits="userSpaceOnUse"><path class="hatching" d="M0 .25L.25 0" /></pattern>
          <rect :width="terrain.width" :height="terrain.height" :fill="overlay ? 'var(--unvisited)' : 'var(--floor)'" />
          <g v-if="overlay" :class="policy ? 'policy' : 'heat'">
            <path v-for="layer in overlay.layers" :key="layer.colour" class="shade" :d="layer.cells" :fill="layer.colour" />
            <template v-for="layer in overlay.layers">
              <path v-for="[chance, path] in layer.arrows" :key="layer.colour + chance" class="arrows" :d="path" :stroke="layer.ink" :stroke-width="weight(chance)" />
            </template>
            <path v-for="[chance, path] in overlay.unsettled" :key="chance" class="arrows unsettled" :d="path" :stroke-width="weight(chance) / 2" />
          </g>
          <path v-else class="lit" :class="{ nodes: terrain.edges }" :d="frame.lit" />
          <template v-if="terrain.cut_off">
            <path class="cut-off" :d="terrain.cut_off" />
            <path fill="url(#pursuit-hatching)" :d="terrain.cut_off" />
          </template>
          <path v-for="(cells, role) in terrain.starts" :key="role" class="starts" :class="role" :d="cells" />
          <path v-if="terrain.edges" class="edges" :d="terrain.edges" />
          <path v-else-if="side / zoom < 90" class="lines" :d="lines" />
          <path v-if="!(overlay && terrain.edges)" class="walls" :d="terrain.walls" />
          <g transform="translate(.5 .5)" :class="{ gliding }">
            <g :opacity="overlay ? 0.45 : 1">
              <path v-for="token in frame.tokens" :key="'trail' + token.id" class="trail" :class="token.role" :d="token.trail" :style="{ strokeWidth: 0.15 * scale }" />
              <path v-for="at in frame.seen" :key="'seen' + at" class="seen" :class="sought" :d="diamond" :style="placed(at)" />
              <g v-for="token in frame.tokens" :key="token.id" class="token" :class="[token.role, { jumps: token.jumps, waits: token.replies && unhurried }]" :data-at="token.at.join()" :style="placed(token.at)">
                <circle v-if="token.caught" class="capture" r=".62" />
                <circle v-else-if="token.you" class="you" r=".5" />
                <circle v-if="token.role === 'pursuer'" class="body" r=".35" />
                <path v-else class="body" :d="diamond" :transform="token.caught ? 'scale(.6)' : ''" />
                <text y=".13">{{ token.caught ? "" : token.label }}</text>
              </g>
            </g>
            <g v-if="policy" :class="policy.opponent" :style="placed(policy.at)">
              <circle v-if="policy.opponent === 'pursuer'" class="body" r=".35" />
              <path v-else class="body" :d="diamond" />
            </g>
          </g>
          <path v-if="choosing" class="cursor" :d="`M${cursor}h1v1h-1z`" />
        </svg>
      </div>
      <div v-if="side > 15 || zoom > 1" class="zoom">
        <button aria-label="Zoom in" @click="zoomBy(2)">+</button>
        <button aria-label="Zoom out" :aria-disabled="zoom === 1" @click="zoomBy(1 / 2)">−</button>
        <button v-if="zoom > 1 && !you" aria-label="Follow the pursuer" :aria-pressed="String(following)" @click="follow">◎</button>
      </div>
      <span v-if="choosing" class="unseen" aria-live="polite">Cell {{ cursor[0] }}, {{ terrain.height - 1 - cursor[1] }}</span>
    </div>
    <div v-if="overlay" class="key">
      <template v-if="policy">
        <span><i class="mark" :class="policy.opponent"></i>If the {{ policy.opponent }} were here:</span>
        <span>→ {{ policy.mixed ? "a move, heavier if likelier" : "the greedy move" }}</span>
      </template>
      <span v-else>{{ heat.title }}, after {{ heat.trained }} of training:</span>
      <span v-if="overlay.range">{{ policy ? "Settled, and worth" : "" }} {{ overlay.range[0] }} <i class="scale" :style="{ background: `linear-gradient(90deg, ${overlay.scale})` }"></i>{{ overlay.range[1] }}</span>
      <span><i style="background: var(--unvisited)"></i>{{ !policy ? "Never" : policy.partial ? "Not settled yet, or too far to show" : "Not settled yet" }}</span>
    </div>
    <div v-else class="key">
      <span><i class="mark pursuer"></i>Pursuer</span>
      <span><i class="mark evader"></i>Evader</span>
      <span><i class="mark seen" :class="sought"></i>{{ frame.seen_label }}</span>
      <span v-if="frame.lit"><i :style="{ background: terrain.edges ? 'var(--lit-node)' : 'var(--lit)', outline: '1px solid var(--rule)' }"></i>In sight</span>
      <span><i :style="{ background: 'var(--wall)', borderRadius: terrain.edges ? '50%' : 0 }"></i>{{ terrain.edges ? "Node" : "Wall" }}</span>
      <span v-if="terrain.cut_off"><i class="hatched"></i>Cut off</span>
      <span v-for="(_, role) in terrain.starts" :key="role"><i class="starts" :class="role"></i>Start of {{ role }}s</span>
      <span><i class="mark trail"></i>Trail</span>
      <span><i class="mark capture"></i>Capture</span>
    </div>
    <div v-if="choosing" class="hint">
      <span>{{ hint }}</span>
      <button v-if="overlay" @click="uncover">Close the {{ policy ? "policy" : "heat map" }}</button>
    </div>
  </div>
</template>

<script>
const FEWEST_CELLS = 8; // along the longer side, when zoomed in
const DRAG_PIXELS = 8;
const GLIDE_MS = 70;
const REPLY_MS = 250; // for a move, a pause and the other side's move
const ARROWS = { ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0] };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

module.exports = {
  data: () => ({ zoom: 1, centre: [0, 0], cursor: [0, 0], following: true, gliding: false, unhurried: false, fingers: new Map() }),
  computed: {
    diamond: () => "M0 -.42L.42 0L0 .42L-.42 0z",
    overlay() {
      return this.policy || this.heat;
    },
    size() {
      return `${this.terrain.width} ${this.terrain.height}`;
    },
    side() {
      return Math.max(this.terrain.width, this.terrain.height);
    },
    view() {
      const whole = [this.terrain.width, this.terrain.height];
      const shown = whole.map((length) => Math.min(length, this.side / this.zoom));
      return [...whole.map((length, i) => clamp(this.centre[i] - shown[i] / 2, 0, length - shown[i])), ...shown];
    },
    // On a large map, agents are drawn larger than their cells, so that they can be found.
    scale() {
      return Math.max(1, this.side / this.zoom / 25);
    },
    you() {
      return this.frame.tokens.find((token) => token.you);
    },
    sought() {
      return this.you && this.you.role === "evader" ? "pursuer" : "evader";
    },
    choosing() {
      return this.interactive && !this.you;
    },
    lines() {
      const { width, height } = this.terrain;
      const across = Array.from({ length: height }, (_, y) => `M0 ${y}h${width}`);
      const down = Array.from({ length: width }, (_, x) => `M${x} 0v${height}`);
      return [...across, ...down].join("");
    },
  },
  watch: {
    size() {
      [this.zoom, this.cursor] = [1, [0, 0]];
    },
    frame({ time, over }, before) {
      if (String(time) === String(before.time)) return (this.gliding = false);
      // Only a single step, with time to finish, glides. Anything else would cut through walls.
      const single = time[0] === before.time[0] && Math.abs(time[1] - before.time[1]) <= 1;
      const pause = performance.now() - (this.drawn || 0);
      [this.gliding, this.unhurried] = [single && !over && pause > GLIDE_MS, pause > REPLY_MS];
      this.drawn = performance.now();
      const isNewModel = String(time) === "1,0"; // as after each wall, which must not move the view
      if (this.you || (this.following && !isNewModel)) this.reveal((this.you || this.frame.tokens[0]).at);
    },
  },
  methods: {
    weight: (chance) => 0.015 + 0.075 * chance,
    uncover() {
      this.$el.querySelector(".surface").focus({ preventScroll: true });
      this.command({ do: "unpick" });
    },
    placed([x, y]) {
      return { transform: `translate(${x}px, ${y}px) scale(${this.scale})` };
    },
    onBoard([clientX, clientY]) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.$refs.svg.getScreenCTM().inverse());
      return [x, y];
    },
    middle() {
      const [x, y, width, height] = this.view;
      return [x + width / 2, y + height / 2];
    },
    zoomBy(factor, pointed) {
      const [before, middle, fixed] = [this.zoom, this.middle(), pointed || this.middle()];
      if (before === 1) this.following = true;
      this.zoom = clamp(before * factor, 1, Math.max(1, this.side / FEWEST_CELLS));
      this.centre = middle.map((value, i) => fixed[i] + ((value - fixed[i]) * before) / this.zoom);
      if (this.you || (this.following && !pointed)) this.reveal((this.you || this.frame.tokens[0]).at);
    },
    reveal(cell) {
      const reach = this.side / this.zoom / 4;
      this.centre = this.middle().map((value, i) => clamp(value, cell[i] + 0.5 - reach, cell[i] + 0.5 + reach));
    },
    follow() {
      this.following = !this.following;
      if (this.following) this.centre = this.frame.tokens[0].at.map((value) => value + 0.5);
    },
    use([x, y]) {
      const { width, height } = this.terrain;
      if (x < 0 || x >= width || y < 0 || y >= height) return;
      this.cursor = [x, y].map(Math.floor);
      // On a graph a click goes to the nearest node, and a player moves by one.
      if (this.terrain.edges && this.interactive) this.command({ do: "click", x: x - 0.5, y: height - 0.5 - y });
      else if (this.choosing) this.command({ do: "click", x: this.cursor[0], y: height - 1 - this.cursor[1] });
    },
    down(event) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      if (event.isPrimary) this.fingers.clear();
      this.fingers.set(event.pointerId, [event.clientX, event.clientY]);
      this.dragged = this.fingers.size > 1;
    },
    moved(event) {
      const [from, to] = [this.fingers.get(event.pointerId), [event.clientX, event.clientY]];
      const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
      if (!from || (!this.dragged && apart(from, to) < DRAG_PIXELS)) return;
      this.dragged = true;
      this.fingers.set(event.pointerId, to);
      const other = [...this.fingers.values()].find((finger) => finger !== to);
      if (other) return this.zoomBy(apart(to, other) / (apart(from, other) || 1), this.onBoard(other));
      this.following = false;
      const [start, end] = [this.onBoard(from), this.onBoard(to)];
      this.centre = this.middle().map((value, i) => value + start[i] - end[i]);
    },
    up(event) {
      const clicked = this.fingers.delete(event.pointerId) && !this.dragged;
      if (clicked) this.use(this.onBoard([event.clientX, event.clientY]));
    },
    // The wheel alone scrolls the page, until the board has been zoomed.
    wheeled(event) {
      if (!event.ctrlKey && this.zoom === 1) return;
      event.preventDefault();
      this.zoomBy(2 ** (-clamp(event.deltaY, -100, 100) / 200), this.onBoard([event.clientX, event.clientY]));
    },
    pressed(event) {
      const { key } = event;
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (key === "+" || key === "=") this.zoomBy(2);
      else if (key === "-") this.zoomBy(1 / 2);
      else if (!this.choosing) return;
      else if (key === "Enter" || key === " ") this.use(this.cursor.map((value) => value + 0.5));
      else if (key === "Escape") this.command({ do: "unpick" });
      else if (ARROWS[key]) {
        const [stride, last] = [event.shiftKey ? 10 : 1, [this.terrain.width - 1, this.terrain.height - 1]];
        this.cursor = this.cursor.map((value, i) => clamp(value + stride * ARROWS[key][i], 0, last[i]));
        this.reveal(this.cursor);
      } else return;
      event.preventDefault();
      event.stopPropagation();
    },
  },
};
</script>

<style id="pursuit-board">
.pursuit-board { display: flex; flex-direction: column; gap: 8px; height: 100%; min-height: 0; color: var(--ink); }
.pursuit-board .frame { position: relative; flex: 1; min-height: 0; }
.pursuit-board .surface { position: absolute; inset: 0; cursor: pointer; touch-action: pan-x pan-y; user-select: none; }
.pursuit-board .surface.zoomed { overflow: hidden; touch-action: none; }
.pursuit-board .zoom { position: absolute; top: 4px; right: 4px; display: flex; flex-direction: column; gap: 3px; }
.pursuit-board .zoom button { width: 2rem; height: 2rem; padding: 0; border: 1px solid #BCC3CE; border-radius: .4rem; background: white; color: var(--ink); }
.pursuit-board .zoom button[aria-pressed="true"] { background: var(--blue); color: white; }
.pursuit-board .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.pursuit-board .cursor { display: none; fill: none; stroke: var(--ink); stroke-width: 3px; vector-effect: non-scaling-stroke; }
.pursuit-board .surface:focus-visible .cursor { display: block; }
.pursuit-board svg { position: absolute; width: 100%; height: 100%; overflow: visible; pointer-events: none; }
.pursuit-board .pursuer { --side: var(--pursuer); }
.pursuit-board .evader { --side: var(--evader); }
.pursuit-board .lit { fill: var(--lit); }
.pursuit-board .lines { stroke: white; stroke-width: .035; }
.pursuit-board .walls { fill: var(--wall); stroke: var(--wall); stroke-width: .035; }
.pursuit-board .cut-off { fill: var(--unvisited); }
.pursuit-board .starts { background: var(--side); fill: var(--side); opacity: .28; }
.pursuit-board .hatching { stroke: var(--muted); stroke-width: .04; }
.pursuit-board .key i.hatched { background: repeating-linear-gradient(135deg, var(--muted) 0 1px, var(--unvisited) 1px 4px); }
.pursuit-board .arrows.unsettled { stroke: var(--muted); }
.pursuit-board circle.you { fill: none; stroke: var(--ink); stroke-width: .07; }
.pursuit-board .hint button { flex: none; }
.pursuit-board .hint { display: flex; align-items: center; justify-content: center; gap: 8px; min-height: 2rem; margin-top: -6px; color: var(--muted); }
.pursuit-board .lit.nodes { fill: var(--lit-node); }
.pursuit-board .edges { stroke: var(--muted); stroke-width: 1.2px; vector-effect: non-scaling-stroke; }
.pursuit-board .arrows, .pursuit-board path.trail { fill: none; stroke-linecap: round; stroke-linejoin: round; }
.pursuit-board path.trail { stroke: var(--side); stroke-width: .15; opacity: .3; }
.pursuit-board .gliding .token:not(.jumps) { transition: transform 70ms linear; }
.pursuit-board .gliding .token.waits { transition-delay: 180ms; }
.pursuit-board .body { fill: var(--side); stroke: white; stroke-width: .06; }
.pursuit-board path.seen { fill: none; stroke: var(--side); stroke-width: .06; stroke-dasharray: .13 .08; }
.pursuit-board circle.capture { fill: none; stroke: var(--capture); stroke-width: .14; }
.pursuit-board text { fill: white; font-size: .38px; font-weight: 700; text-anchor: middle; }
.pursuit-board .key { display: flex; flex-wrap: wrap; justify-content: center; align-items: center; gap: 2px 10px; font-size: .82rem; }
.pursuit-board .key span { display: flex; align-items: center; gap: 5px; }
.pursuit-board .key i { width: 11px; height: 11px; }
.pursuit-board .key i.scale { width: 80px; }
.pursuit-board .mark.pursuer { background: var(--side); border-radius: 50%; }
.pursuit-board .mark.evader { background: var(--side); transform: rotate(45deg) scale(.85); }
.pursuit-board .mark.seen { background: none; border-radius: 0; border: 2px dashed var(--side); transform: rotate(45deg) scale(.85); }
.pursuit-board .key .mark.trail { height: 4px; background: var(--pursuer); opacity: .3; }
.pursuit-board .mark.capture { border: 2px solid var(--capture); border-radius: 50%; }
</style>
