/**
 * Arithmetic on plain arrays, with scalar, vector and native implementations behind each interface.
 *
 * <p>The kernels use these terms:
 *
 * <ul>
 *   <li>A <em>run</em> is a range of consecutive elements of an array.
 *   <li>A <em>lane</em> is one element of a machine vector.
 *   <li>The <em>depth</em> of a product C = A·B is its inner dimension: the columns of A, and the
 *       rows of B.
 *   <li>A <em>panel</em> is a group of adjacent columns of B that are stored together, and a
 *       <em>strip</em> is one or more panels that are multiplied together.
 *   <li>A <em>tile</em> is a block of results whose sums are held in registers.
 *   <li>A <em>tap</em> is one position in the window of a convolution or a pool.
 *   <li>A <em>bundle</em> is a group of filters whose weights are interleaved, so that one tile
 *       computes them together.
 * </ul>
 */
@NullMarked
package ai.rondo.internal.kernel;

import org.jspecify.annotations.NullMarked;
