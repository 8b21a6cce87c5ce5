/** The benchmarks behind the manual's figures. The {@code benchmark} script runs them. */
@NullMarked
package ai.rondo.benchmark;

import org.jspecify.annotations.NullMarked;
