/** Reads a saved Keras model: its layers, their settings and weights, and how they are wired. */
@NullMarked
package ai.rondo.internal.keras.saved;

import org.jspecify.annotations.NullMarked;
