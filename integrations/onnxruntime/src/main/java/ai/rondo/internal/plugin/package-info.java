/**
 * The Java side of onnxruntime's plugin interface: what to claim, and how to compile and run it.
 */
@NullMarked
package ai.rondo.internal.plugin;

import org.jspecify.annotations.NullMarked;
