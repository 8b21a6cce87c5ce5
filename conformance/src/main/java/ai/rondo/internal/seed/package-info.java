/** Invents inputs that a model accepts, from its signature and from how it uses each input. */
@NullMarked
package ai.rondo.internal.seed;

import org.jspecify.annotations.NullMarked;
