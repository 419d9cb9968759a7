// An agent's view cone on the plan, cut short by the shapes that block sight.

const RAYS_PER_DEGREE = 2;

function viewCone({ at: [x, y], heading, storey }, fov, range, shapes) {
  const count = Math.max(Math.ceil(fov * RAYS_PER_DEGREE), 1);
  const [first, step] = [heading - fov / 2, fov / count || 1].map((degrees) => degrees * Math.PI / 180);
  const rays = Array.from({ length: count + 1 }, (_, row) => [Math.cos(first + row * step), Math.sin(first + row * step)]);
  const reaches = rays.map(() => range);
  const turn = 2 * Math.PI;
  for (const { rings, storeys: [lowest, highest] } of shapes) {
    if (storey < lowest || highest < storey) continue;
    for (const ring of rings) {
      ring.forEach(([ax, ay], corner) => {
        const [bx, by] = ring[(corner + 1) % ring.length];
        const [px, py, ex, ey] = [ax - x, ay - y, bx - ax, by - ay];
        // Only the rays between the edge's two ends can meet it.
        const area = px * ey - py * ex;
        const span = Math.atan2(Math.abs(area), px * (px + ex) + py * (py + ey));
        const from = (((area > 0 ? Math.atan2(py, px) : Math.atan2(py + ey, px + ex)) - first) % turn + turn) % turn;
        for (const start of [from, from - turn]) {
          for (let row = Math.max(Math.ceil(start / step), 0); row <= Math.min((start + span) / step, count); row++) {
            const reach = area / (rays[row][0] * ey - rays[row][1] * ex);
            if (reach > 0 && reach < reaches[row]) reaches[row] = reach;
          }
        }
      });
    }
  }
  const rim = rays.map(([dx, dy], row) => [x + dx * reaches[row], y + dy * reaches[row]]);
  return fov < 360 ? [[x, y], ...rim] : rim;
}
