/** Quantisation, and the products and convolutions that compute on bytes. */
@NullMarked
package ai.rondo.internal.ops.quantized;

import org.jspecify.annotations.NullMarked;
