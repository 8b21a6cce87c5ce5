/** The {@code rondo} command: one class per verb, each a thin layer over library calls. */
@NullMarked
package ai.rondo.cli;

import org.jspecify.annotations.NullMarked;
