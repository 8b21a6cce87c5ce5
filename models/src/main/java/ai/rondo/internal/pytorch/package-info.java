/** Finds the layers of a network among the keys of a PyTorch state dict. */
@NullMarked
package ai.rondo.internal.pytorch;

import org.jspecify.annotations.NullMarked;
