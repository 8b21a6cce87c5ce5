/** Builds recurrent networks, imports their weights and converts models. */
@NullMarked
package ai.rondo.models;

import org.jspecify.annotations.NullMarked;
