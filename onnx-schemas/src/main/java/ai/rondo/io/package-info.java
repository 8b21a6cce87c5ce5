/** Reading and writing models and tensors. */
@NullMarked
package ai.rondo.io;

import org.jspecify.annotations.NullMarked;
