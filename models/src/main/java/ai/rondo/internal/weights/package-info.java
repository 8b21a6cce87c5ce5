/** Reads safetensors files, and finds recurrent layers in the state dicts that they hold. */
@NullMarked
package ai.rondo.internal.weights;

import org.jspecify.annotations.NullMarked;
