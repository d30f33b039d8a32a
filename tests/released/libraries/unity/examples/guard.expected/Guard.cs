using UnityEngine;
using UnityEngine.AI;
using UnityEngine.Events;

namespace Stealth
{
    [DisallowMultipleComponent]
    [RequireComponent(typeof(NavMeshAgent))]
    [RequireComponent(typeof(AudioSource))]
    public partial class Guard : MonoBehaviour
    {
        public enum State
        {
            Watch,
            Chase,
            Search,
        }

        [SerializeField] private GuardStats stats;
        [SerializeField] private Transform post;
        private Transform target;
        [SerializeField] private AudioClip shout;
        [SerializeField] private UnityEvent alerted = new UnityEvent();
        private NavMeshAgent _agent;
        private AudioSource _audio;
        private float _stateStarted;

        public State CurrentState { get; private set; }
        public UnityEvent Alerted => alerted;

        private void Awake()
        {
            _agent = GetComponent<NavMeshAgent>();
            _audio = GetComponent<AudioSource>();
        }

        private void Start()
        {
            target = GameObject.FindWithTag("Player")?.transform;
            EnterState();
        }

        private void Update()
        {
            switch (CurrentState)
            {
                case State.Watch:
                    UpdateWatch();
                    break;
                case State.Chase:
                    UpdateChase();
                    break;
                case State.Search:
                    UpdateSearch();
                    break;
            }
        }

        public void SetState(State next)
        {
            switch (CurrentState)
            {
                case State.Search:
                    ExitSearch();
                    break;
            }
            CurrentState = next;
            EnterState();
        }

        private void EnterState()
        {
            _stateStarted = Time.time;
            switch (CurrentState)
            {
                case State.Chase:
                    EnterChase();
                    break;
            }
        }

        private void UpdateWatch()
        {
            if (post != null)
            {
                _agent.SetDestination(post.position);
            }
            if (target != null && Vector3.Distance(transform.position, target.position) <= stats.Sight)
            {
                SetState(State.Chase);
                return;
            }
        }

        private void EnterChase()
        {
            _audio.PlayOneShot(shout);
            alerted.Invoke();
        }

        private void UpdateChase()
        {
            if (target != null)
            {
                _agent.SetDestination(target.position);
            }
            if (target == null || Vector3.Distance(transform.position, target.position) > stats.Sight)
            {
                SetState(State.Search);
                return;
            }
        }

        private void UpdateSearch()
        {
            transform.Rotate(Vector3.up, 120 * Time.deltaTime);
            if (target != null && Vector3.Distance(transform.position, target.position) <= stats.Sight)
            {
                SetState(State.Chase);
                return;
            }
            if (Time.time - _stateStarted >= 5)
            {
                SetState(State.Watch);
                return;
            }
        }

        private void ExitSearch()
        {
            SearchEnded();
        }

        partial void SearchEnded();
    }
}
