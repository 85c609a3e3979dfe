"""Domains, particles and reactions, read from a rule's space-time diagrams."""

from cellsteer.analysis.particles.domains import Domain
from cellsteer.analysis.particles.filtering import WALL
from cellsteer.analysis.particles.finding import Particles, find_particles
from cellsteer.analysis.particles.reactions import Reaction
from cellsteer.analysis.particles.species import Particle

__all__ = ["WALL", "Domain", "Particle", "Particles", "Reaction", "find_particles"]
