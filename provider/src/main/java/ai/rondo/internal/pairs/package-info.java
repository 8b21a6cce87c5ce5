/** Works out which of a model's outputs are states, and which inputs take them back. */
@NullMarked
package ai.rondo.internal.pairs;

import org.jspecify.annotations.NullMarked;
