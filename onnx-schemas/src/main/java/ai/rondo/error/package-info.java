/** The unchecked exceptions that Rondo throws, all below {@link ai.rondo.error.RondoException}. */
@NullMarked
package ai.rondo.error;

import org.jspecify.annotations.NullMarked;
