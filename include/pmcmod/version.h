/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCMOD_VERSION_H
#define PMCMOD_VERSION_H

#define PMCMOD_VERSION "0.2.0"

#endif /* PMCMOD_VERSION_H */
