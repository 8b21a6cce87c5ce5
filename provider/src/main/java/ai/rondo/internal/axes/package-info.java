/**
 * Follows the axes of a graph symbolically. {@link ai.rondo.internal.axes.Axes} gives each value
 * its sizes and links them to those of its operands. On those links, {@link
 * ai.rondo.internal.axes.Spread} finds where an axis lies in other values, and {@link
 * ai.rondo.internal.axes.Trace} decides whether the graph keeps the positions along it apart.
 */
@NullMarked
package ai.rondo.internal.axes;

import org.jspecify.annotations.NullMarked;
