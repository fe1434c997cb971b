// The side pane: what a clicked point is.
"use strict";

function rounded(value, digits) {
  return Number.isFinite(value) ? String(Number(value.toPrecision(digits))) : value > 0 ? "∞" : "−∞";
}

function valueText(table, name, point) {
  const value = valueAt(table, name, point);
  if (value === null) return "not defined";
  if (typeof value === "string" || table.parameters.includes(name) || Number.isInteger(value)) {
    return String(value);
  }
  return rounded(value, 6);
}

function valueRows(table, point) {
  const isError = (name) => name.endsWith("_error") && table.columns.has(name.slice(0, -"_error".length));
  const matters = (name) => RUN.measures.includes(name) || valueAt(table, name, point) !== null;
  return [...table.columns.keys()].filter((name) => !isError(name) && matters(name)).map((name) => {
    const error = valueAt(table, `${name}_error`, point);
    const text = valueText(table, name, point) + (error === null ? "" : ` ± ${rounded(error, 2)}`);
    const className = table.parameters.includes(name) ? "parameter" : "";
    return element("tr", {}, element("th", {}, name), element("td", { className }, text));
  });
}

function drawCurve(table, point) {
  const curve = curveOf(table, point);
  byId("curve").hidden = !curve.length;
  byId("no-curve").hidden = curve.length > 0;
  if (!curve.length) return;
  const marker = { size: 4, color: RUN.colours.levels[0] };
  const traces = [{ y: curve, mode: "lines+markers", name: "<i>H</i>(<i>L</i>)", marker }];
  const [rate, excess] = ["entropy_rate", "excess_entropy"].map((name) => valueAt(table, name, point));
  if (Number.isFinite(rate) && Number.isFinite(excess)) {
    traces.push({
      y: curve.map((_, length) => excess + rate * length),
      mode: "lines",
      name: "<i>E</i> + <i>h</i><sub>μ</sub><i>L</i>",
      line: { dash: "dash", width: 1, color: RUN.colours.guide },
    });
  }
  const axis = (text) => ({ ...AXIS_STYLE, rangemode: "tozero", fixedrange: true, title: { text, standoff: 4 } });
  const layout = {
    xaxis: axis("Word length <i>L</i> (symbols)"),
    yaxis: axis("Block entropy (bits)"),
    showlegend: true,
    legend: LEGEND_ABOVE,
    margin: { l: 44, r: 6, t: 30, b: 40 },
    font: PLOT_FONT,
  };
  Plotly.react(byId("curve"), traces, layout, { ...PLOT_CONFIG, displayModeBar: false });
}

function showDetails(table, point) {
  byId("hint").hidden = true;
  byId("details").hidden = false;
  byId("point").textContent = `${table.name}, row ${table.rows[point]}`;
  byId("values").replaceChildren(...valueRows(table, point));
  byId("command").textContent = `${table.command} ${table.rows[point]}`;
  drawCurve(table, point);
}
