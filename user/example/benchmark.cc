// SPDX-License-Identifier: GPL-2.0
/*
 * Markers in Google Benchmark. Each iteration is one call of its benchmark's marker.
 *
 *	c++ -O2 benchmark.cc $(pkg-config --cflags --libs benchmark libpmcctl)
 *	pmcctl stat --markers -e instructions:u,cycles:u ./a.out
 */
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <pmcctl.h>

static void sum(benchmark::State &state)
{
	const std::string name = "sum/" + std::to_string(state.range(0));
	const std::vector<long> numbers(state.range(0), 1);

	for (auto _ : state) {
		const pmcctl::marker marker(name.c_str());
		long total = 0;

		for (const long number : numbers)
			benchmark::DoNotOptimize(total += number);
	}
}

BENCHMARK(sum)->Arg(1000)->Arg(10000);
BENCHMARK_MAIN();
