/**
 * Convolution and pooling: operators that slide a window.
 *
 * <p>The classes here use these terms:
 *
 * <ul>
 *   <li>A <em>tap</em> is one position in the window. A 3×3 kernel has nine.
 *   <li>A <em>position</em> is one place at which the window is applied, and so one element of an
 *       output channel.
 *   <li>A <em>plane</em> is one channel of one image, and a <em>line</em> is a run of its elements
 *       along the last axis.
 *   <li>A <em>patch</em> is all that the window reads at one position, across the channels.
 * </ul>
 */
@NullMarked
package ai.rondo.internal.ops.window;

import org.jspecify.annotations.NullMarked;
