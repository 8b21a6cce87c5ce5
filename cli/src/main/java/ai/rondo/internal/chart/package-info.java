/** Draws losses and forecasts as SVG. */
@NullMarked
package ai.rondo.internal.chart;

import org.jspecify.annotations.NullMarked;
