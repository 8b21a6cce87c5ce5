/** The built-in operators, a package to each family. */
@NullMarked
package ai.rondo.internal.ops;

import org.jspecify.annotations.NullMarked;
