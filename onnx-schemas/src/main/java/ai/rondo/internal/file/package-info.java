/** Whole files, read within a limit and written all at once or not at all. */
@NullMarked
package ai.rondo.internal.file;

import org.jspecify.annotations.NullMarked;
